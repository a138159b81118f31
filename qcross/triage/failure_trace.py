"""A traced failure, with the stack and the call graph of its failing run."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property

from qcross.runtime.tracing.messages import FunctionKey, FunctionTrace, RunTrace, TraceReply, TraceRequest
from qcross.runtime.tracing.recorder import get_function_name

_FORMATTER_PATTERN = re.compile(r"__(repr|str|format)__$|(Error|Exception)\.__init__$")


@dataclass(frozen=True)
class FailureTrace:
    request: TraceRequest
    reply: TraceReply
    component: str
    """The name of the faulty call or pass, if it is known."""
    project_modules: tuple[str, ...] = ()
    """The top-level modules of the project that the faulty step declares, such as a separate simulator."""

    @cached_property
    def functions(self) -> RunTrace:
        """The candidates. A native call in the setup is not one, unless it raised or is the component."""
        functions = {
            key: item
            for key, item in self.reply.failing_run.items()
            if item.path or item.lines or key.name == self.component
        }
        native_call = self.reply.native_call
        return ({native_call: FunctionTrace(lines=[0])} if native_call else {}) | functions

    @cached_property
    def stack_lines(self) -> dict[FunctionKey, int]:
        """The current line of each function on the stack of the error, innermost first. Wrappers are omitted."""
        lines = {self.reply.native_call: 0} if self.reply.native_call else {}
        for frame in reversed(self.reply.error.frames if self.reply.error else ()):
            key = FunctionKey(frame.file, get_function_name(frame.function))
            if key in self.functions and not self.functions[key].is_wrapper:
                lines.setdefault(key, frame.line)
        return lines

    @cached_property
    def callees(self) -> dict[FunctionKey, set[FunctionKey]]:
        callees: dict[FunctionKey, set[FunctionKey]] = {key: set() for key in self.functions}
        for key, function in self.functions.items():
            for caller in function.callers:
                callees.setdefault(caller, set()).add(key)
        return callees

    def is_verified_setup(self, key: FunctionKey) -> bool:
        """Return whether `key` only built a program, which the oracles accepted before a later call failed."""
        return self.request.is_verified and bool(self.component) and not self.functions[key].lines

    def is_faulty_decomposition(self, key: FunctionKey) -> bool:
        """Return whether `key` is a decomposition whose output differs by more than a global phase.

        Other functions, such as `__pow__`, are meant to change the unitary. A caller only forwards the output.
        """
        return (
            "decompos" in key.name.rpartition(".")[2]
            and "different" in self.functions[key].relations
            and self.find_reachable([key]) & self.wrong_output_functions == {key}
        )

    def find_reachable(
        self, roots: Iterable[FunctionKey], leaves: Container[FunctionKey] = ()
    ) -> set[FunctionKey]:
        """Return `roots` and their transitive callees, without following the calls that `leaves` make."""
        keys = set(roots)
        pending = list(keys)
        while pending:
            if (key := pending.pop()) not in leaves:
                pending += self.callees[key] - keys
                keys |= self.callees[key]
        return keys

    @cached_property
    def faulty_passes(self) -> set[FunctionKey]:
        """The innermost pass that returned a non-equivalent circuit, if one was seen to."""
        return {key for key, function in self.functions.items() if function.is_faulty_pass}

    @cached_property
    def component_names(self) -> set[str]:
        """A faulty pass replaces the component, which may only have called it."""
        return {key.name for key in self.faulty_passes} or set(re.findall(r"[\w.]+", self.component))

    @cached_property
    def component_functions(self) -> set[FunctionKey]:
        """The functions that the component names: as `Class.method`, or else by a function's or a class's name."""
        names = self.component_names
        if keys := {key for key, function in self.functions.items() if function.lines and key.name in names}:
            return keys
        last_names = {name.rpartition(".")[2].strip("_") for name in names}
        return {
            key for key in self.functions if last_names & {part.strip("_") for part in key.name.split(".")}
        }

    @cached_property
    def wrong_output_functions(self) -> set[FunctionKey]:
        """The functions that changed a unitary in the failing run, and that change none in a passing run."""
        return {
            key
            for key, function in self.functions.items()
            if set(function.relations) - {"equal", "adjoint"}
            and not any("different" in run[key].relations for run in self.reply.passing_runs if key in run)
        }

    @cached_property
    def exonerated_functions(self) -> set[FunctionKey]:
        """The functions that ran only inside calls whose output is correct. After an error there are none."""
        correct_keys = {key for key, function in self.functions.items() if function.relations == ["equal"]}
        return set() if self.reply.error else self._find_dominated(correct_keys)

    @cached_property
    def formatting_functions(self) -> set[FunctionKey]:
        """The functions that only built the error or formatted a value, and that are not on its stack."""
        keys = {key for key in self.functions if self.reply.error and _FORMATTER_PATTERN.search(key.name)}
        return (keys | self._find_dominated(keys)) - self.stack_lines.keys()

    def _find_dominated(self, keys: Container[FunctionKey]) -> set[FunctionKey]:
        """Return the functions that ran only inside calls of `keys`."""
        entry_points = [key for key, function in self.functions.items() if function.is_entry_point]
        return self.find_reachable(entry_points) - self.find_reachable(entry_points, leaves=keys)

    @cached_property
    def trigger_identifiers(self) -> set[str]:
        """The identifiers in the failing run's source that a passing run's source lacks."""
        failing_names, *passing_names = (
            set(re.findall(r"[A-Za-z_]\w+", re.sub(r"(?m)^(import|from) .*", "", "\n".join(source))))
            for source in (self.request.failing_run, *self.request.passing_runs)
        )
        return {name for names in passing_names for name in failing_names - names}
