"""Recording of a script's SDK calls. Skipped passes return their input, so runs have the uncompiled circuit."""

from collections.abc import Iterable, Sequence
from typing import Any

from qcross.runtime.capture.calls import MAX_RUNS, InterceptedCall, Run, iterate_leaves
from qcross.runtime.capture.hooks import Hooks, find_sdk, import_hooks
from qcross.runtime.capture.messages import SdkSpec


class Recording:
    def __init__(self, sdks: Sequence[SdkSpec]) -> None:
        self.sdks = sdks
        self.variables: dict[str, Any] = {}
        self.passes: list[InterceptedCall] = []
        self.evaluations: list[InterceptedCall] = []
        self.executions: list[InterceptedCall] = []
        self.notes: list[str] = []
        self.untranslatable: list[str] = []
        self._bound_runs: dict[int, Run] = {}
        self._templates: dict[int, Any] = {}
        self._parents: dict[int, tuple[Any, Any]] = {}

    def is_circuit(self, value: object) -> bool:
        return find_sdk(self.sdks, value) is not None

    def get_sdk(self, circuit: object) -> SdkSpec:
        sdk = find_sdk(self.sdks, circuit)
        assert sdk
        return sdk

    def get_hooks(self, circuit: object) -> Hooks:
        return import_hooks(self.get_sdk(circuit).runtime_package)

    def find_circuits(self, value: object) -> list[Any]:
        return [leaf for _, leaf in iterate_leaves(value) if self.is_circuit(leaf)]

    def skip_pass(self, call: InterceptedCall, hooks: Hooks) -> Any:
        """Return a substitute for the pass's result, or NotImplemented to run the call."""
        result = hooks.skip_pass(call)
        if result is not NotImplemented and call.circuits:
            for circuit in call.circuits:
                call.add_run(hooks.copy_circuit(circuit), {}, circuit)
            for output, circuit in zip(self.find_circuits(result), call.circuits, strict=False):
                self._add_parent(output, circuit)
            self.passes.append(call)
        return result

    def record_binding(self, call: InterceptedCall, hooks: Hooks) -> Any:
        """Execute `call`, and record the bound circuit as a run of its source circuit."""
        if len(self._bound_runs) > MAX_RUNS:
            return NotImplemented
        circuit = call.circuits[0]
        inputs = (run for pass_call in self.passes for run in pass_call.runs)
        matches = (run for run in inputs if self.is_derived(circuit, run.original) or circuit == run.circuit)
        pass_input = next(matches, None)
        result = call.function(*call.args, **call.kwargs)
        if result is None and pass_input is None:  # The circuit was bound in place.
            return result
        self._templates.setdefault(id(circuit), hooks.copy_circuit(circuit))
        bound_circuit = circuit if result is None else result
        self._add_parent(bound_circuit, pass_input.original if pass_input else circuit)
        self._bound_runs.pop(id(circuit), None)  # It was only partially bound.
        self._bound_runs[id(bound_circuit)] = Run(hooks.copy_circuit(bound_circuit), {}, bound_circuit)
        return result

    def record_execution(self, call: InterceptedCall, hooks: Hooks, *, is_evaluation: bool) -> None:
        call.bind_arguments(hooks.stub_parameters)
        call.check_stub(call.receiver)
        hooks.read_execution(call)
        call.reject_remaining_arguments(self.is_circuit)
        is_unmodified = all(run.circuit is run.original and not run.values for run in call.runs)
        if is_evaluation and is_unmodified and not call.untranslatable:
            return
        copies = {id(run.circuit): run.circuit for run in call.runs}
        copies = {key: hooks.copy_circuit(circuit) for key, circuit in copies.items()}
        for run in call.runs:
            run.circuit = copies[id(run.circuit)]
        (self.evaluations if is_evaluation else self.executions).append(call)

    def get_calls(self) -> list[InterceptedCall]:
        """Return the calls that received the script's circuit, in order."""
        return self.executions or [call for call in self.evaluations if call.runs] or self.passes[:1]

    def get_runs(self, circuit: Any, *, is_named: bool) -> list[list[Run]]:
        """Return the runs of `circuit` and of its copies, grouped by call. Fall back to its bound copies."""

        def filter_runs(runs: Iterable[Run]) -> list[Run]:
            return [run for run in runs if self.is_derived(run.original, circuit)]

        groups = [filter_runs(call.runs) for call in self.get_calls() if call not in self.passes]
        pass_inputs = filter_runs(run for pass_call in self.passes for run in pass_call.runs)
        # With no pass, `circuit` comes from a variable, and it may have changed since it was bound.
        template = None if is_named else self._templates.get(id(circuit))
        is_bound = pass_inputs or (template is not None and circuit == template)
        bound_runs = filter_runs(self._bound_runs.values()) if is_bound else []
        fallback_runs = bound_runs or pass_inputs[:1] or [Run(circuit, {}, circuit)]
        return list(filter(None, groups)) or [fallback_runs]

    def list_untranslatable_calls(self) -> list[str]:
        calls = [*self.passes, *self.executions] if self.executions else self.evaluations
        return [*(reason for call in calls for reason in call.untranslatable), *self.untranslatable]

    def is_derived(self, circuit: Any, ancestor: Any) -> bool:
        while circuit is not ancestor and id(circuit) in self._parents:
            circuit = self._parents[id(circuit)][1]
        return circuit is ancestor

    def _add_parent(self, circuit: Any, parent: Any) -> None:
        if not self.is_derived(parent, circuit):
            self._parents.setdefault(id(circuit), (circuit, parent))  # The reference keeps the id unique.
