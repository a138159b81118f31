"""Decides whether an edit changes behavior, without the pull-request mode.

It does if one of the SDK's own tests fails, or if a fixed workload has another output. Neither can prove that it
does not, so the result also records whether the workload ran the edited line.
"""

import glob
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import count, cycle
from random import Random

from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.errors import BadInput, HarnessError
from qcross.execution.api_executor import ApiExecutor
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import API_RUNNER_MODULE, SdkProcessPool
from qcross.platforms import Sampler
from qcross.runtime.protocol import Request

from .edits import Edit
from .pull_request_trial import START_TIMEOUT_TEXT
from .sdk_copy import find_site_packages
from .survey import ReachedLines, Survey, create_preset

WORKLOAD_SEED = -2
WORKLOAD_CPU_SECONDS = 10.0
MAX_CASE_COUNT = 400
CALL_TIMEOUT_SECONDS = 10.0
TEST_TIMEOUT_SECONDS = 1200
RERUN_COUNT = 3

_PRINT_VARIABLES = f"""from {API_RUNNER_MODULE} import _script_variables as variables
text = repr({{name: value for name, value in variables.items() if name[0] != "_" and type(value) is not type(np)}})"""


@dataclass(frozen=True)
class Behavior:
    is_caught_by_tests: bool | None
    """None if the SDK installs no test file for the edited file."""
    witness: str
    """The workload's first case with another output, or "" if there is none or if the tests fail."""
    is_executed: bool
    """The workload ran the edited line, or the tests fail."""

    @property
    def is_changed(self) -> bool:
        return bool(self.witness or self.is_caught_by_tests)


def run_sdk_tests(edit: Edit, interpreter: str) -> bool | None:
    """Return whether a test in the file beside the edited one fails only with the edit."""
    test_file = edit.file.removesuffix(".py") + "_test.py"
    if not (find_site_packages(edit.file.partition("/")[0]) / test_file).exists():
        return None
    module = test_file.removesuffix(".py").replace("/", ".")
    if not (first_failures := _list_failing_tests(module, interpreter, "--exitfirst")):
        return False
    # One test that passes without the edit decides. Otherwise, both sides run the whole file.
    test_name = min(first_failures).partition("[")[0].rpartition("::")[2]
    if test_name.isidentifier() and not _list_failing_tests(module, sys.executable, "-k", test_name):
        return True
    return bool(_list_failing_tests(module, interpreter) - _list_failing_tests(module, sys.executable))


def _list_failing_tests(module: str, interpreter: str, *selection: str) -> set[str]:
    options = "-q", "-rfE", "--tb=no", "-p", "no:cacheprovider", *selection, "--pyargs", module
    with tempfile.TemporaryDirectory() as directory:
        try:
            result = subprocess.run(
                [interpreter, "-B", "-m", "pytest", *options],
                cwd=directory,
                capture_output=True,
                errors="replace",
                timeout=TEST_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return {"timeout"}
    names = set(re.findall(r"^(?:FAILED|ERROR) \S*?::(\S+)", result.stdout, re.MULTILINE))
    return names or ({f"exit status {result.returncode}"} if result.returncode else set())


class Workload:
    """Cases of the pipelines and API entries that the survey saw in the edited line, or else in its file."""

    def __init__(self, edit: Edit, platform: str, survey: Survey, unedited: SdkProcessPool) -> None:
        self._edit, self._platform, self._unedited = edit, platform, unedited
        entry_names = _select_targets(survey.api_entries, edit)
        self._planner = Planner(create_preset(platform, list(map(glob.escape, entry_names))), WORKLOAD_SEED)
        self._generator = ApiExecutor(unedited.get_api_process(platform), CALL_TIMEOUT_SECONDS)
        owner_name = edit.function.partition(".")[0]
        api_targets = [
            (name, summary.name)
            for summary in self._generator.inventory.properties
            for name in summary.entry_names
            if name in entry_names or owner_name in name.split(".")
        ]
        pipelines = [(name, "") for name in _select_targets(survey.pipelines, edit)]
        self._target_groups = [group for group in (pipelines, api_targets) if group]

    def find_witness(self, interpreter: str) -> tuple[str, bool]:
        """Return the first case whose output is stable and differs, and whether the edited line ran."""
        with SdkProcessPool({self._platform: interpreter}, timeout_seconds=CALL_TIMEOUT_SECONDS) as edited:
            edited.watch_lines(self._platform, {self._edit.file: 1 << self._edit.line})
            try:
                witness = self._search_cases(edited)
            except BadInput as error:
                if START_TIMEOUT_TEXT in str(error):
                    raise
                return "the SDK cannot be imported", True
            return witness, bool(edited.pop_watched_lines())

    def _search_cases(self, edited: SdkProcessPool) -> str:
        rng, start_seconds = Random(WORKLOAD_SEED), 0.0
        for number, group in zip(count(), cycle(self._target_groups)):
            cpu_seconds = edited.cpu_seconds + self._unedited.cpu_seconds
            start_seconds = cpu_seconds if number <= len(self._target_groups) else start_seconds  # Imports.
            if number >= MAX_CASE_COUNT or cpu_seconds - start_seconds > WORKLOAD_CPU_SECONDS:
                break
            target, outputs = rng.choice(group), set[tuple[str, str]]()
            for _ in range(RERUN_COUNT):
                pair = (
                    self._get_output(target, number, edited),
                    self._get_output(target, number, self._unedited),
                )
                outputs.add(pair)
                if pair[0] == pair[1] or len(outputs) > 1:
                    break
            else:
                return f"{' '.join(target).strip()}, case {number}"
        return ""

    def _get_output(self, target: tuple[str, str], number: int, processes: SdkProcessPool) -> str:
        try:
            text = (
                self._run_script(target, number, processes)
                if target[1]
                else self._run_program(target[0], number, processes)
            )
        except HarnessError as error:
            text = str(error)
        # The order of a set depends on addresses, which differ between two processes of one installation.
        text = re.sub(r"(?<=frozenset\(\{)[^{}]*", lambda match: "".join(sorted(match[0])), text)
        return re.sub(r"0x[0-9a-f]+|\bcircuit-\d+", "", text)

    def _run_program(self, pipeline_name: str, number: int, processes: SdkProcessPool) -> str:
        try:
            case = self._planner.generate_case(number, Policy({pipeline_name: 1.0}))
        except BadInput:  # No program fits the pipeline.
            return ""
        execution = execute_input(case.runs[0].inputs[0], processes)
        outputs = [
            (
                result.output_program,
                result.layout,
                result.value.round(6).tolist() if hasattr(result.value, "round") else None,
            )
            for result in execution.call_results
            if not isinstance(result.call.step, Sampler)
        ]
        return repr((outputs, execution.failure and execution.failure.kind))

    def _run_script(self, target: tuple[str, str], number: int, processes: SdkProcessPool) -> str:
        script = self._generator.generate_script(*target, f"{WORKLOAD_SEED}/{number}", {})
        if isinstance(script, str):
            return ""
        executor = ApiExecutor(processes.get_api_process(self._platform), CALL_TIMEOUT_SECONDS)
        outcome = executor.execute_script(script)
        request = Request(_PRINT_VARIABLES, "text", records_lines=False)
        return (
            f"{outcome.status} {outcome.message} {executor.process.run(request, CALL_TIMEOUT_SECONDS).value}"
        )


def _select_targets(targets: dict[str, ReachedLines], edit: Edit) -> list[str]:
    bitmaps = {name: lines[edit.file] for name, lines in targets.items() if lines.get(edit.file)}
    return [name for name, bitmap in bitmaps.items() if bitmap >> edit.line & 1] or list(bitmaps)
