"""Comparison of a user's circuit against the reference, on every platform and under every relation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random

from qcross import reference
from qcross.cases import plugins
from qcross.cases.call_sequence import make_default_call
from qcross.cases.preset import Preset
from qcross.errors import BadInput, HarnessError, TextError, UntranslatableError
from qcross.execution.executor import classify_error
from qcross.execution.sdk_process import SdkProcessPool
from qcross.lowering.memory import normalize_memory
from qcross.lowering.unrolling import unroll_program
from qcross.oracles.samples import Counts, check_samples
from qcross.oracles.verdicts import Failure, Skip
from qcross.platforms import Platform
from qcross.platforms.steps import SEEDS
from qcross.program import InvalidProgram
from qcross.program.features import DYNAMIC_FEATURES
from qcross.reference import Intractable
from qcross.reference.outputs import check_total_probability
from qcross.runtime.protocol import Request
from qcross.translation.bindings import Binding, list_bindings
from qcross.translation.checks import TRANSLATION_ROW, Check, apply_verdict, merge_checks
from qcross.translation.files import CircuitSource
from qcross.translation.importers import check_importers, get_text_format, list_importers
from qcross.translation.originals import check_original_circuit, make_load_script
from qcross.translation.relation_checks import check_relation
from qcross.translation.translator import Translation, translate_source
from qcross.translation.width import narrow_source

MAX_QUBITS = 20
MAX_RELATION_BINDINGS = 5
"""The relations run on at most this many evenly spaced value sets of a sweep. The other rows run on all."""


class Comparison:
    def __init__(
        self,
        source: CircuitSource,
        preset: Preset,
        sdk_processes: SdkProcessPool,
        *,
        seed: int,
        step_count: int,
        values: Mapping[str, float] | None = None,
    ) -> None:
        """`step_count` is the number of steps to run per relation and platform. `values` overrides symbol values."""
        self._source, self._preset, self._processes = source, preset, sdk_processes
        self._seed, self._step_count = seed, step_count
        narrow_source(source, MAX_QUBITS)  # Binding unrolls loops, so check the size first.
        self._bindings = list_bindings(source, values or {}, seed)

    def run_checks(self) -> Iterator[Check]:
        """Run all checks. Raise `BadInput` if the reference cannot simulate the circuit."""
        last_index, divisor = len(self._bindings) - 1, MAX_RELATION_BINDINGS - 1
        relation_indices = {step * last_index // divisor for step in range(MAX_RELATION_BINDINGS)}
        results = (
            (binding.values, self._check_binding(binding, has_relations=index in relation_indices))
            for index, binding in enumerate(self._bindings)
        )
        return merge_checks(results)

    def _check_binding(self, binding: Binding, *, has_relations: bool) -> Iterator[Check]:
        source = narrow_source(replace(self._source, program=binding.program), MAX_QUBITS)
        expected = _compute_distribution(source)
        preset, processes, step_count = self._preset, self._processes, self._step_count
        platforms = [plugins.load_platforms()[name] for name in self._preset.platforms]
        # Check the original file first, so that deduplication attributes a fault to it.
        for platform in platforms:
            yield from check_importers(platform, source, binding, processes)
            if load_script := self._get_load_script(platform, binding):
                rng = Random(f"{self._seed}/{platform.name}")
                yield from check_original_circuit(
                    platform, load_script, binding, processes, rng, preset.shots
                )
        for platform in platforms:
            try:
                translation = translate_source(source, platform)
            except BadInput as error:
                message = str(error).removeprefix(f"{source.path}: ")
                yield Check(TRANSLATION_ROW, platform.name, "skipped", detail=message)
                continue
            yield self._check_script(translation, expected)
            for name in self._preset.relations if has_relations else ():
                rng = Random(f"{self._seed}/{platform.name}/{name}")
                relation, program = plugins.load_relations()[name], translation.readout.program
                yield from check_relation(relation, platform, program, preset, processes, rng, step_count)

    def _get_load_script(self, platform: Platform, binding: Binding) -> str | Skip | None:
        """Return code that loads the original circuit, if `platform` built it or is the only one to read its format."""
        source, text_format = self._source, get_text_format(self._source)
        if source.snapshots and source.platform == platform.name:
            return make_load_script(source.snapshots[binding.run_index])
        platforms = plugins.load_platforms().values()
        if [candidate for candidate in platforms if list_importers(candidate, text_format)] != [platform]:
            return None
        call = make_default_call(platform, list_importers(platform, text_format)[0].name)
        return f"text = {source.text!r}\n{call.render_source(source.program)}"

    def _check_script(self, translation: Translation, expected: Mapping[str, float]) -> Check:
        platform, program = translation.platform, translation.readout.program
        check = Check(TRANSLATION_ROW, platform.name, step=f"{platform.name}/simulator")
        call = make_default_call(platform, platform.sampler)
        rng = Random(f"{self._seed}/{platform.name}")

        def sample_counts(shot_count: int, _is_confirmation: bool) -> Counts | Failure | Skip:
            code = translation.render_script(shot_count, rng.choice(SEEDS)) + "result = counts"
            request = Request(code, "result", reset_namespace=True)
            reply = self._processes[platform.name].run(request, self._processes.timeout_seconds)
            return classify_error(call, reply.error, self._processes) if reply.error else reply.value

        # Each shot of a dynamic program requires a separate simulation.
        shots = min(self._preset.shots, 256) if program.features & DYNAMIC_FEATURES else self._preset.shots
        try:
            return apply_verdict(check, check_samples(sample_counts, expected, shots), call)
        except HarnessError as error:
            return replace(check, outcome="harness error", detail=str(error))


def _compute_distribution(source: CircuitSource) -> dict[str, float]:
    """Return the exact distribution of the outcomes that a translated script prints."""
    try:
        readout = normalize_memory(unroll_program(source.program), lambda _: None)
        columns = [[digit for digit in readout.digits[::-1] if not isinstance(digit, int)]]
        distribution = reference.distribution(readout.program, columns, max_amplitudes=1 << MAX_QUBITS)
        check_total_probability(sum(distribution.values()))
    except (UntranslatableError, Intractable, InvalidProgram, TextError) as error:
        raise BadInput(f"{source.path}: the reference cannot run it: {str(error).rstrip('.')}.") from None
    return distribution
