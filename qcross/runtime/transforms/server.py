"""The fork server's handler for `qcross check --python`. `qcross.testing.remote` is its client.

A request is the name of a `TransformServer` method and its arguments. A reply is a status, a value and the text that
the method printed.
"""

import contextlib
import io
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from qcross.errors import BadInput
from qcross.runtime.channel import Channel
from qcross.runtime.errors import InvalidCircuitError, describe_type
from qcross.runtime.fork_server import Handler
from qcross.runtime.invocation import bind_code, create_namespace
from qcross.runtime.transforms.exceptions import RaisedError, describe_exception, is_transform_error
from qcross.runtime.transforms.loading import load_transform, make_platform_error
from qcross.runtime.transforms.profiling import record_calls
from qcross.runtime.transforms.sdk_index import SdkIndex


class TransformServer:
    """Holds the transform, and the input and output of its last call."""

    def __init__(self, index: SdkIndex) -> None:
        self._index = index
        self._circuit: Any = None
        self._input_copy: Any = None
        self._output: Any = None
        self._values: Mapping[str, float] = {}

    def load_transform(self, target: str, platform_name: str | None) -> tuple[str, str]:
        """Return the names of the transform and of its platform."""
        transform = load_transform(target, platform_name, self._index)
        if transform.platform_name is None:
            raise make_platform_error(target, "with --python, it must take an SDK's circuit", self._index)
        self._function, self._adapter = transform.function, self._index.load_adapter(transform.platform_name)
        self._importer = import_module(self._index.importer_modules[transform.platform_name])
        return transform.name, transform.platform_name

    def build_input(self, source: str, values: Mapping[str, float]) -> dict[str, Any]:
        namespace = create_namespace()
        bind_code(source, namespace)()
        self._circuit, self._values = namespace["circuit"], values
        self._input_copy = self._circuit.copy()
        return self._import_circuit(self._circuit, None, [])

    def call_transform(self, records_calls: bool) -> tuple[RaisedError | None, list[str]]:
        """Return the transform's exception, and the functions that it called if `records_calls`."""
        names, function, circuit = set[str](), self._function, self._circuit
        try:
            self._output = record_calls(function, names, circuit) if records_calls else function(circuit)
        except BaseException as error:
            if not is_transform_error(error):
                raise
            return describe_exception(error, self._index), []
        return describe_exception(
            NotImplementedError(), self._index
        ) if self._output is NotImplemented else None, sorted(names)

    def describe_output(self) -> str:
        return describe_type(self._output)

    def import_output(self) -> dict[str, Any]:
        output = self._output
        circuit, *layout_maps = output if isinstance(output, tuple) and len(output) in (2, 3) else (output,)
        if not isinstance(circuit, self._adapter.circuit_type):
            raise InvalidCircuitError(
                f"Expected {describe_type(self._input_copy)}, but got {describe_type(circuit)}."
            )
        return self._import_circuit(circuit, self._input_copy, layout_maps)

    def _import_circuit(self, circuit: Any, source: Any, layout_maps: list[Any]) -> dict[str, Any]:
        adapter = self._adapter
        variables = adapter.get_variables(circuit, lambda name: self._values.get(name, 0.5))
        indices = adapter.get_qubit_indices(circuit, source)
        sdk_layout = adapter.get_layout(circuit)
        return {
            "program": self._importer.import_circuit({"circuit": circuit} | variables),
            "wires": indices and {_serialize_name(name): wire for name, wire in indices.items()},
            "layout_maps": [
                self._serialize_layout(item) for item in layout_maps or [sdk_layout] * bool(sdk_layout)
            ],
            "unsupported_feature": adapter.find_unsupported_feature(circuit),
            "boundary_qubits": [
                list(map(_serialize_name, names)) for names in adapter.get_boundary_qubits(circuit)
            ],
        }

    def _serialize_layout(self, layout: Any) -> Any:
        """Return a dict of qubit names, or the lists `initial` and `final` of a Layout."""
        if isinstance(layout, Mapping):
            pairs = (map(self._adapter.get_qubit_name, pair) for pair in layout.items())
            return {_serialize_name(key): _serialize_name(value) for key, value in pairs}
        try:
            initial, final = (layout.initial, layout.final) if hasattr(layout, "initial") else layout
            return list(map(int, initial)), list(map(int, final))
        except (TypeError, ValueError):
            raise InvalidCircuitError(
                f"layout must be a dict from logical to physical qubits, not {layout!r}."
            ) from None

    def serve_requests(self, channel: Channel) -> int:
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                method_name, arguments = channel.receive()
                printed_text = io.StringIO()
                with contextlib.redirect_stdout(printed_text), contextlib.redirect_stderr(printed_text):
                    reply = self._run_method(method_name, arguments)
                channel.send((*reply, printed_text.getvalue()))
        return 0

    def _run_method(self, method_name: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
        try:
            return "ok", getattr(self, method_name)(*arguments)
        except InvalidCircuitError as error:
            return "invalid", str(error)
        except BadInput as error:
            return "error", str(error)
        except BaseException as error:  # A Rust panic is not an Exception.
            return "error", f"{type(error).__name__}: {error}"


def _serialize_name(name: Any) -> int | str:
    return int(name) if hasattr(name, "__index__") else str(name)


def create_handler(index: tuple[Any, ...], preloaded_modules: list[str]) -> Handler:
    """Import only the SDK here. The user's module may start threads, so each forked child imports it."""
    for module in preloaded_modules:
        import_module(module)
    return TransformServer(SdkIndex(*index)).serve_requests
