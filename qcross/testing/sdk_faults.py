"""Attribution of a transform's failure to its SDK, by running the SDK's own steps on the same input."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from qcross.cases import Call, TestInput
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.errors import BadInput
from qcross.execution.call_results import Execution
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import Skip
from qcross.platforms import Platform, Reader, Transform
from qcross.platforms.known_bugs import FailureMode, load_catalog
from qcross.program import Program
from qcross.runtime.protocol import Request
from qcross.runtime.transforms.exceptions import RaisedError
from qcross.testing import sdks
from qcross.testing.circuit_import import ImportedCircuit, import_circuit
from qcross.testing.comparison import ComparisonOptions, find_mismatch

STEP_TIMEOUT_SECONDS = 10.0


class SdkFaultFinder:
    """Runs steps in a campaign's SDK process, which starts at the first failure."""

    def __init__(self, platform: Platform, interpreter: str | None) -> None:
        self._platform, self._build_call = platform, sdks.get_build_call(platform)
        self._base_steps = (*platform.base_steps, *platform.transform_dependencies)
        self._transforms = [
            step
            for step in platform.steps
            if isinstance(step, Transform) and not isinstance(step, Reader) and not step.service
        ]
        interpreters = {platform.name: interpreter} if interpreter else {}
        self._processes = SdkProcessPool(interpreters, timeout_seconds=STEP_TIMEOUT_SECONDS)

    def find_fault(
        self, program: Program, error: RaisedError | None, output: ImportedCircuit | None
    ) -> Skip | None:
        """Return a skip if the SDK alone explains the transform's `error`, or else its wrong or invalid `output`."""
        sdk_name = self._platform.display_name
        if (execution := self._execute_calls(program)) and execution.verdict:
            return Skip(f"{sdk_name} does not build the circuit as generated")
        sdk_names = error.sdk_names if error else ()
        called_steps = (step.name for step in self._transforms if (step.component or step.name) in sdk_names)
        for name in dict.fromkeys((*self._base_steps, *called_steps)):
            call = make_default_call(self._platform, name)
            if self._raises_error(program, call, error) if error else self._find_wrong_result(program, call):
                return Skip(f"{sdk_name}'s own {name} fails on the circuit")
        for bug_id, call in self._iter_known_bugs(program, error):
            if self._raises_error(program, call, error) if error else self._has_output(program, call, output):
                return Skip(f"{sdk_name}'s known bug {bug_id}, in {call.step_name}")
        return None

    def close(self) -> None:
        self._processes.stop()

    def _iter_known_bugs(self, program: Program, error: RaisedError | None) -> Iterator[tuple[str, Call]]:
        """Yield each call for which the catalog has a trigger that matches the input and the failure.

        A trigger's predicate is defined only for the inputs that its step supports.
        """
        mode: FailureMode = "error" if error else "wrong"
        for step in self._transforms:
            call = make_default_call(self._platform, step.name)
            bug_ids = (
                bug.id
                for bug, trigger in load_catalog(self._platform).iter_triggers(step.name)
                if trigger.matches_failure(mode, error.message if error else "")
                and not (trigger.predicate and step.get_skip_reason(program, call.options))
                and trigger.matches_input(program, step, self._build_call.options | call.options)
            )
            if bug_id := next(bug_ids, None):
                yield bug_id, call

    def _execute_calls(self, program: Program, *calls: Call) -> Execution | None:
        with suppress(Exception):  # A campaign counts these as harness errors, which implicate no SDK.
            return execute_input(TestInput(program, (self._build_call, *calls)), self._processes)
        return None

    def _find_wrong_result(self, program: Program, call: Call) -> Execution | None:
        execution = self._execute_calls(program, *make_preparation_calls(call), call)
        return execution if execution and execution.failure and not execution.failure.error else None

    def _has_output(self, program: Program, call: Call, output: ImportedCircuit | None) -> bool:
        """Return whether `call` is wrong on `program`, with a result that is equivalent to `output`."""
        if (execution := self._find_wrong_result(program, call)) is None:
            return False
        result = execution.call_results[-1]
        if output is None or result.output_program is None:
            return output is None and result.output_program is None
        with suppress(BadInput):
            sdk_output = import_circuit(result.output_program, layout=result.layout, allow_unbound=True)
            return find_mismatch(output, replace(sdk_output, parameters=()), ComparisonOptions()) is None
        return False

    def _raises_error(self, program: Program, call: Call, error: RaisedError) -> bool:
        """Return whether `call` raises `error`. It also runs on an input that its step does not declare."""
        try:
            code = call.make_code(program)
        except Exception:  # A step computes its arguments only for the inputs that it declares.
            return False
        requests = [Request(self._build_call.make_code(program), reset_namespace=True), Request(code)]
        sdk_error = self._processes[self._platform.name].run_batch(requests, STEP_TIMEOUT_SECONDS)[-1].error
        if sdk_error is None or sdk_error.type != error.type_name:
            return False
        return _remove_numbers(sdk_error.message) == _remove_numbers(error.message)


def _remove_numbers(message: str) -> str:
    """Return `message` without the addresses and identifiers that differ between processes."""
    return re.sub(r"\w*\d\w*", "", message)
