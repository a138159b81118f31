"""A short run on an unedited SDK, which records the lines that each pipeline and API entry reaches."""

from dataclasses import dataclass

from qcross.campaign.api_cases import ApiCaseRunner
from qcross.campaign.case_runner import check_case
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import Preset
from qcross.errors import BadInput, HarnessError
from qcross.execution.sdk_process import SdkProcess, SdkProcessPool
from qcross.records.metrics import Metric, Metrics

EDITED_DIRECTORIES = {
    "cirq": ("cirq/transformers/", "cirq/ops/"),
    "qiskit": ("qiskit/transpiler/passes/", "qiskit/circuit/library/"),
    "pennylane": ("pennylane/transforms/", "pennylane/ops/"),
}
"""The passes and the gates of each platform."""
CASES_PER_PIPELINE = 5
API_CASE_COUNT = 600

type ReachedLines = dict[str, int]
"""A bitmap of lines for each file."""


@dataclass(frozen=True)
class Survey:
    pipelines: dict[str, ReachedLines]
    api_entries: dict[str, ReachedLines]

    @property
    def reached_lines(self) -> ReachedLines:
        lines: ReachedLines = {}
        for target_lines in (*self.pipelines.values(), *self.api_entries.values()):
            _add_lines(lines, target_lines)
        return lines


class CaseChecker:
    """Runs the cases that a worker with the same preset and seed runs, but does not triage them."""

    def __init__(self, processes: SdkProcessPool, preset: Preset, seed: int) -> None:
        self.planner, self._processes = Planner(preset, seed), processes
        self.api_pipeline_name = self.planner.platforms[0].api_pipeline_name
        self._api_runner = ApiCaseRunner(processes, preset.platforms[0], preset)

    def has_failure(self, pipeline_name: str, case_number: int, metrics: Metrics | None = None) -> bool:
        try:
            if pipeline_name == self.api_pipeline_name:
                self._api_runner.start(Metrics())
                seed = f"{self.planner.seed}/{case_number}"
                return self._api_runner.run_case(seed, metrics or Metrics()) is not None
            case = self.planner.generate_case(case_number, Policy({pipeline_name: 1.0}))
            return bool(check_case(case, self._processes).failures)
        except (
            BadInput,
            HarnessError,
        ):  # No program fits the pipeline, or the edit prevents the SDK's import.
            return False


def create_preset(platform: str, api_entries: list[str]) -> Preset:
    """The preset is not adaptive, so that a case depends only on its pipeline, the seed and its number."""
    fields = {"platforms": [platform], "api_share": 0.5, "api_entries": api_entries, "adaptive": False}
    return Preset.model_validate(fields).resolve_names()


def run_survey(platform: str, processes: SdkProcessPool, seed: int) -> Survey:
    checker, survey = CaseChecker(processes, create_preset(platform, []), seed), Survey({}, {})

    def pop_reached_lines(process: SdkProcess) -> ReachedLines:
        lines = process.pop_new_lines()
        process.reset_line_coverage()
        return {file: lines[file] for file in lines if file.startswith(EDITED_DIRECTORIES[platform])}

    for index, pipeline_name in enumerate(checker.planner.pipelines):
        for case_number in range(index * CASES_PER_PIPELINE, (index + 1) * CASES_PER_PIPELINE):
            checker.has_failure(pipeline_name, case_number)
        survey.pipelines[pipeline_name] = pop_reached_lines(processes[platform])
    for case_number in range(API_CASE_COUNT):
        checker.has_failure(checker.api_pipeline_name, case_number, metrics := Metrics())
        lines = pop_reached_lines(processes.get_api_process(platform))
        # The first entry is the case's target. A skipped case has none.
        if entry_names := [key for metric, _, key in metrics.counts if metric == Metric.API_CHECKS]:
            _add_lines(survey.api_entries.setdefault(entry_names[0], {}), lines)
    return survey


def _add_lines(total: ReachedLines, lines: ReachedLines) -> None:
    for file, bitmap in lines.items():
        total[file] = total.get(file, 0) | bitmap
