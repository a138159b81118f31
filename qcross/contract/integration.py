"""Conformance tests for reproducers, drafts, translations and the testing library."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from qcross.cases import plugins
from qcross.contract.base import ASYMMETRIC_PROGRAM, ContractBase, make_default_input
from qcross.execution.environments.interpreters import get_interpreter
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.statistics import FLAG_LEVEL, compute_fit_p_value
from qcross.platforms import Options, Platform, Transform
from qcross.program import Operation, Program
from qcross.program.editing import measure_all
from qcross.records.findings import Origin
from qcross.records.results import FindingEntry, Mark
from qcross.reference import distribution
from qcross.report.drafts import build_draft
from qcross.report.script_excerpts import is_check_omitted, split_after_listing
from qcross.testing import assert_equivalent, check_transform
from qcross.testing.sdks import build_circuit
from qcross.translation.files import CircuitSource, ReadOptions, read_source
from qcross.translation.translator import translate_source
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.triager import Triager


def _prepend_x(program: Program, _: Options | None = None) -> Program:
    return replace(program, operations=(Operation("x", (0,)), *program.operations))


class IntegrationTests(ContractBase):
    @pytest.mark.parametrize("feature", ["gate:x", "measure"], ids=["matrix", "samples"])
    def test_planted_fault_gets_reproducer_and_draft(
        self, platform: Platform, sdk_processes: SdkProcessPool, monkeypatch: pytest.MonkeyPatch, feature: str
    ) -> None:
        if feature == "measure" and not platform.output_platform.sampler:
            pytest.skip("The platform has no sampler.")
        step = Transform("planted", call="qcross.contract.calls:return_circuit")
        if platform.target:
            step = next(conversion for conversion in platform.steps if isinstance(conversion, Transform))
        step = replace(
            step, name="planted", component="", get_expected_program=_prepend_x, requires=frozenset({feature})
        )
        platform = replace(platform, steps=(*platform.steps, step))
        monkeypatch.setitem(plugins.load_platforms(), self.name, platform)
        program = measure_all(ASYMMETRIC_PROGRAM) if feature == "measure" else ASYMMETRIC_PROGRAM
        test_input = make_default_input(platform, program, step.name)
        with ScriptRunner() as script_runner:
            result = Triager(sdk_processes, script_runner).triage_failure(
                execute_input(test_input, sdk_processes), Origin(0, 0, (), test_input)
            )
        finding = result.finding if result else None
        assert finding
        assert (finding.component, finding.unconfirmed_reason) == ("planted", "")
        assert "qcross" not in finding.script and "expected:" in finding.output
        # If the printed circuit shows the defect, a draft omits a check that needs its own simulator.
        drafted_code = split_after_listing(finding.script)[0] if is_check_omitted(finding) else finding.script
        for project in platform.projects:
            entry = FindingEntry(replace(finding, project=project), 1, 0.0, Mark(), Path("reproducer.py"))
            assert drafted_code.strip().splitlines()[-1] in build_draft(entry).body

    def test_translation_runs_and_imports(self, platform: Platform, tmp_path: Path) -> None:
        if not platform.translation:
            pytest.skip("The platform has no TranslationConfig.")
        program, path = measure_all(ASYMMETRIC_PROGRAM), tmp_path / "translated.py"
        translation = translate_source(CircuitSource(path, program), platform)
        path.write_text(translation.render_script(shots=2048, seed=1), "utf-8")
        with ScriptRunner() as script_runner:
            run = script_runner.run(path.read_text("utf-8"), get_interpreter(platform))
        assert not run.exit_reason, run.output
        expected = distribution(program, [program.bits[::-1]])
        assert compute_fit_p_value(json.loads(run.last_line), expected) > FLAG_LEVEL
        assert_equivalent(read_source(path, ReadOptions()).program, program)

    def test_testing_library_accepts_circuits(self, platform: Platform) -> None:
        if not platform.adapter_module:
            pytest.skip("The platform has no adapter.")
        program = ASYMMETRIC_PROGRAM
        assert_equivalent(build_circuit(program, platform), program)
        with pytest.raises(AssertionError):
            assert_equivalent(build_circuit(program, platform), build_circuit(_prepend_x(program), platform))
        check_transform(lambda circuit: circuit, platform=self.name, samples=20)
        with pytest.raises(AssertionError):
            check_transform(lambda _: build_circuit(program, platform), platform=self.name, samples=20)
