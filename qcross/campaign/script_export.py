"""Export of a case as standalone scripts. The case is executed, because a call's source depends on its input."""

from collections.abc import Iterator

from qcross.cases import Case, TestInput
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Sampler, Simulator
from qcross.platforms.scripts import assemble_script

_PRINT_STATEMENTS = {
    Sampler: "print(dict(sorted(result.items())))",
    Simulator: "print(np.asarray(result).round(4))",
}


def export_scripts(case: Case, seed: int, sdk_processes: SdkProcessPool) -> Iterator[tuple[str, str]]:
    """Yield a file name and a script for each test input of `case`."""
    for run in case.runs:
        for index, (test_input, source_bits) in enumerate(zip(run.inputs, run.source_bits, strict=True)):
            suffix = f"_part{index + 1}" if len(run.inputs) > 1 else ""
            platform = test_input.calls[0].platform
            lines = [f"Case {case.number} of seed {seed}: the {run.role} on {platform.display_name}."]
            if run.relations:
                lines.append(f"Relations: {', '.join(run.relations)}.")
            if suffix or any(bit != source_bit for bit, source_bit in source_bits.items()):
                mappings = ("{}[{}] is {}[{}]".format(*bit, *source_bits[bit]) for bit in source_bits)
                lines.append(f"In terms of the source's bits, {', '.join(mappings)}.")
            docstring = lines[0] if len(lines) == 1 else f"{lines[0]}\n\n" + "\n".join(lines[1:]) + "\n"
            script = assemble_script(_render_fragments(test_input, sdk_processes), docstring)
            yield f"{run.platform}_{run.role.replace('-', '_')}{suffix}.py", script


def _render_fragments(test_input: TestInput, sdk_processes: SdkProcessPool) -> Iterator[str]:
    # The samples are discarded, so one shot is enough.
    program, calls = test_input.program, test_input.calls
    test_calls = [call.replace_options(shots=1) if isinstance(call.step, Sampler) else call for call in calls]
    results = execute_input(TestInput(program, tuple(test_calls)), sdk_processes).call_results
    call_inputs = [(calls[result.call_index], result.input_program) for result in results]
    # A failure or a skip ends the run early, but the script still makes the remaining calls.
    next_index = results[-1].call_index + 1 if results else 0
    last_program = (results[-1].output_program or results[-1].input_program) if results else program
    for call, program in (*call_inputs, *((call, last_program) for call in calls[next_index:])):
        statements = (line for kind, line in _PRINT_STATEMENTS.items() if isinstance(call.step, kind))
        yield "\n".join([call.render_source(program), *statements])
