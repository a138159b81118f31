"""Building a transform's input and calling the transform in this process. `remote.py` does so in another."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from qcross.errors import BadInput
from qcross.platforms import Platform
from qcross.program import Program
from qcross.runtime.errors import describe_type
from qcross.runtime.transforms.exceptions import RaisedError, describe_exception, is_transform_error
from qcross.runtime.transforms.loading import load_transform, make_platform_error
from qcross.runtime.transforms.profiling import record_calls
from qcross.testing import sdks
from qcross.testing.circuit_import import ImportedCircuit, import_circuit
from qcross.testing.watchdog import CallTimeoutError, Watchdog

__tracebackhide__ = True


class InputBuildError(BadInput):
    """The SDK cannot build the input, or QCross cannot import it. The transform was not called."""


class AbortedCall(NamedTuple):
    kind: str
    """Either "hang" or "crash"."""
    summary: str

    @classmethod
    def from_timeout(cls, timeout_seconds: float) -> "AbortedCall":
        return cls("hang", f"The transform did not return in {timeout_seconds:g} seconds.")

    @classmethod
    def from_exit(cls, reason: str) -> "AbortedCall":
        return cls("crash", f"The transform terminated its process ({reason}).")


class TransformCall(NamedTuple):
    input_circuit: ImportedCircuit | None
    """None if the input was the Program itself, which is imported only if the fast path is undecided."""
    error: RaisedError | AbortedCall | None
    output: Any = None
    """The argument of `import_output` and `describe_output`, which is valid until the next call."""


class TransformCaller(Protocol):
    name: str
    platform: Platform | None

    def call_transform(self, program: Program, called_functions: set[str] | None = None) -> TransformCall:
        """Build `program` and transform it. Add the functions that the transform calls to `called_functions`."""

    def import_output(self, output: Any) -> ImportedCircuit: ...

    def describe_output(self, output: Any) -> str: ...

    def close(self) -> None: ...


class LocalCaller:
    def __init__(self, transform: Any, platform_name: str | None, watchdog: Watchdog) -> None:
        self._index, self._watchdog = sdks.get_sdk_index(), watchdog
        if platform_name is not None:
            platform = sdks.resolve_platform(platform_name)
            platform_name = platform.name if platform else sdks.PROGRAM_PLATFORM_NAME
        self._transform = load_transform(transform, platform_name, self._index)
        self.name = self._transform.name
        self.platform = sdks.get_platforms().get(self._transform.platform_name or "")
        self._input_copy: Any = None
        self._values: dict[str, float] = {}

    def call_transform(self, program: Program, called_functions: set[str] | None = None) -> TransformCall:
        circuit, input_circuit = self._build_input(program) if self.platform else (program, None)
        function = self._transform.function
        if called_functions is not None:
            function = partial(record_calls, function, called_functions)
        try:
            output = self._watchdog.run_call(function, circuit)
        except CallTimeoutError:
            return TransformCall(input_circuit, AbortedCall.from_timeout(self._watchdog.timeout_seconds))
        except BaseException as error:
            if not is_transform_error(error):
                raise
            self._validate_inferred_platform(error)
            return TransformCall(input_circuit, describe_exception(error, self._index))
        if output is NotImplemented:
            return TransformCall(input_circuit, describe_exception(NotImplementedError(), self._index))
        return TransformCall(input_circuit, None, output)

    def import_output(self, output: Any) -> ImportedCircuit:
        circuit = import_circuit(output, counterpart=self._input_copy, allow_unbound=True)
        return self._bind_symbols(circuit) if self.platform else circuit

    def describe_output(self, output: Any) -> str:
        return describe_type(output)

    def close(self) -> None:
        pass

    def _build_input(self, program: Program) -> tuple[Any, ImportedCircuit]:
        # The transform may mutate its argument, so import and copy it first.
        try:
            circuit = sdks.build_circuit(program, self.platform)
            self._input_copy, self._values = circuit.copy(), get_symbol_values(program)
            return circuit, self._bind_symbols(import_circuit(circuit, allow_unbound=True))
        except BaseException as error:
            if not is_transform_error(error):
                raise
            raise InputBuildError(str(error) if isinstance(error, BadInput) else repr(error)) from error

    def _bind_symbols(self, circuit: ImportedCircuit) -> ImportedCircuit:
        """Bind the generated values, as a campaign does. Only they are known to avoid poles and branch points."""
        if not circuit.parameters:
            return circuit
        return replace(circuit.bind_values(defaultdict(lambda: 0.5, self._values)), parameters=())

    def _validate_inferred_platform(self, error: BaseException) -> None:
        # These errors mean that the transform expects an SDK's circuit instead of a Program.
        is_type_mismatch = isinstance(error, AttributeError) and isinstance(error.obj, Program)
        is_type_mismatch |= isinstance(error, TypeError) and "Program" in str(error)
        if self._transform.is_platform_inferred and is_type_mismatch:
            reason = f'given a qcross.Program, it raised "{error}"'
            raise make_platform_error(self.name, reason, self._index) from None


def get_symbol_values(program: Program) -> dict[str, float]:
    return {symbol.name: symbol.value for symbol in program.symbols}
