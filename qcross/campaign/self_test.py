"""The self-test, which checks before a campaign that the oracles detect a wrong gate."""

from random import Random

from qcross import reference
from qcross.cases.call_sequence import CallSequenceBuilder
from qcross.errors import HarnessError, InstallError
from qcross.execution.executor import execute_input
from qcross.execution.installation import get_install_commands
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.exact import check_circuit, match_bits
from qcross.oracles.statistics import FLAG_LEVEL, compute_fit_p_value
from qcross.oracles.verdicts import Skip
from qcross.platforms import Contract, Platform
from qcross.program import Operation, Program
from qcross.program.editing import measure_all

SHOT_COUNT = 256


def run_self_test(platform: Platform, sdk_processes: SdkProcessPool) -> None:
    """Run a Bell circuit with CZ in place of CX, and raise HarnessError unless both oracles detect the change."""
    expected, mutant = (Program(2, (Operation("h", (0,)), Operation(gate, (0, 1)))) for gate in ("cx", "cz"))
    if platform.sampler:
        expected, mutant = measure_all(expected), measure_all(mutant)
    builder = CallSequenceBuilder(platform, mutant, Random(0), SHOT_COUNT)
    if platform.sampler:
        builder.add_step(platform.sampler)
    timeout_seconds = max(sdk_processes.timeout_seconds, 60)
    execution = execute_input(builder.build_input(), sdk_processes, timeout_seconds=timeout_seconds)
    if execution.failure:
        return  # An oracle has detected a real failure, which the campaign will report.
    sdk_process = sdk_processes[platform.name]
    if isinstance(execution.verdict, Skip) and (commands := get_install_commands(sdk_process)):
        raise InstallError(f"{execution.verdict.reason}. Run: {' && '.join(commands.values())}")
    built_program, counts = execution.call_results[0].output_program, execution.call_results[-1].value
    if execution.verdict or built_program is None:
        raise HarnessError(f"The self-test could not run on {platform.display_name}: {execution.verdict}.")
    if not check_circuit(expected, built_program, Contract(), None, match_bits(expected, built_program)):
        raise HarnessError(f"The exact oracle missed an injected fault on {platform.display_name}.")
    if platform.sampler:
        probabilities = reference.distribution(expected, platform.get_outcome_columns(expected))
        if compute_fit_p_value(counts, probabilities) >= FLAG_LEVEL:
            raise HarnessError(f"The statistical oracle missed an injected fault on {platform.display_name}.")
