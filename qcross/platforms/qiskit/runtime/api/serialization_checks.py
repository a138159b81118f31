"""Checks that an exported circuit is read back with the same meaning."""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from qiskit import QuantumCircuit, qasm2, qasm3, qpy
from qiskit.circuit import Annotation, annotation

from qcross.platforms.qiskit.runtime.api.semantics import (
    bind_parameters,
    get_class_name,
    get_matrix,
    simulate_outcomes,
    wrap_operation,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, is_close, require_success


def convert_through_qpy(circuit: Any, version_offset: int = 0, **options: Any) -> Any:
    stream = io.BytesIO()
    qpy.dump(
        circuit,
        stream,
        version=max(qpy.QPY_VERSION - version_offset, qpy.QPY_COMPATIBILITY_VERSION),
        **options,
    )
    return require_success(qpy.load, io.BytesIO(stream.getvalue()), **options)[0]


def assert_operations_survive(
    name: str, convert: Callable[[Any], Any], operations: Sequence[Any], tolerance: float
) -> str | None:
    """Each operation is checked alone, so an operand that precedes its wrapper is the one that is named."""
    width = max(operation.num_qubits for operation in operations)
    if not 0 < width <= 5:
        return "the gate is too wide or has no qubits"
    combined = QuantumCircuit(width)
    for operation in operations:
        circuit = wrap_operation(operation)
        expected = get_matrix(bind_parameters(circuit))
        if not is_close(get_matrix(bind_parameters(circuit.decompose())), expected, tolerance / 10):
            return "the gate disagrees with its definition"
        result, component = convert(circuit), f"{name} with {get_class_name(operation)}"
        actual = (
            require_success(get_matrix, bind_parameters(result))
            if name == "QPY"
            else get_matrix(bind_parameters(result))
        )
        assert_close(component, "changes the matrix", actual, expected, tolerance, name != "QPY")
        if name == "QPY":
            assert_equal("QPY with a label", "changes the label", result.data[0].label, circuit.data[0].label)
        combined.compose(circuit, range(circuit.num_qubits), inplace=True)
    actual, expected = (get_matrix(bind_parameters(item)) for item in (convert(combined), combined))
    assert_close(
        f"{name} with similar gates", "changes the matrix", actual, expected, tolerance, name != "QPY"
    )
    return None


def check_qpy_gates(operations: Sequence[Any], tolerance: float, version_offset: int) -> str | None:
    return assert_operations_survive(
        "QPY", lambda circuit: convert_through_qpy(circuit, version_offset), operations, tolerance
    )


def parse_program(name: str, parse: Callable[..., Any], text: str, **options: Any) -> Any:
    """A parser raises all its errors from one frame, so the first clause of the message identifies the fault."""
    try:
        return require_success(parse, text, **options)
    except Exception as error:
        # The reference parser, which raises QASM3ParsingError for a syntax error, is an optional dependency.
        if type(error).__name__ not in ("QASM2ParseError", "QASM3ImporterError", "QASM3ParsingError"):
            raise
        error_text = getattr(error, "message", str(error))
        message = re.sub("'[^']*'", "NAME", re.sub(r"^\S*\d:", "", error_text))
        clause = " ".join(re.findall("[a-zA-Z]+", re.split("[,:;]", message)[0]))
        assert_equal(f"{name} export with the parse error '{clause}'", "is rejected", error_text, "")


def convert_through_qasm2(circuit: Any) -> Any:
    return parse_program(
        "OpenQASM 2", qasm2.loads, qasm2.dumps(circuit), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS
    )


def check_qasm2_gates(operations: Sequence[Any], tolerance: float) -> str | None:
    return assert_operations_survive("OpenQASM 2", convert_through_qasm2, operations, tolerance)


def convert_through_qasm3(circuit: Any) -> Any:
    return parse_program("OpenQASM 3", qasm3.loads, qasm3.dumps(circuit))


def check_qasm3_gates(operations: Sequence[Any], tolerance: float) -> str | None:
    if len(qasm3.dumps(wrap_operation(operations[-1]))) > 2000:
        return "the program takes too long to parse"
    return assert_operations_survive("OpenQASM 3", convert_through_qasm3, operations, tolerance)


def check_qpy_circuit(name: str, circuit: Any, version_offset: int) -> None:
    result = convert_through_qpy(circuit, version_offset)
    assert_equal(name, "changes the circuit", result, circuit)
    assert_equal(
        "QPY", "changes the attributes", (result.name, result.metadata), (circuit.name, circuit.metadata)
    )
    labels = [[item.label for item in source.data] for source in (result, circuit)]
    assert_equal("QPY with a label", "changes the label", labels[0], labels[1])


def check_text_round_trip(
    name: str, export: Callable[[Any], str], parse: Callable[[str], Any], circuit: Any, is_supported: bool
) -> None:
    """`is_supported` says that the parser documents support for everything that the circuit uses."""
    text = export(circuit)
    result = parse_program(name, parse, text) if is_supported else parse(text)
    actual, expected = (simulate_outcomes(bind_parameters(item)) for item in (result, circuit))
    assert_close(name, "changes the state or the outcomes", actual, expected, 1e-6)


class Tag(Annotation):  # type: ignore[misc]
    def __init__(self, namespace: str, text: str) -> None:
        self.namespace, self.text = namespace, text


class TagSerializer(annotation.OpenQASM3Serializer):  # type: ignore[misc]
    def dump(self, tag: Tag) -> str:
        return tag.text

    def load(self, namespace: str, payload: str) -> Tag:
        return Tag(namespace, payload)


def check_annotations(
    outer_tags: list[tuple[str, str]], inner_tags: list[tuple[str, str]], is_binary: bool
) -> None:
    circuit = QuantumCircuit(2)
    with circuit.box([Tag(*pair) for pair in outer_tags]), circuit.box([Tag(*pair) for pair in inner_tags]):
        circuit.cx(0, 1)
    handlers = {"a": TagSerializer(), "b": TagSerializer()}
    if is_binary:
        result = convert_through_qpy(
            circuit, annotation_factories={key: item.as_qpy() for key, item in handlers.items()}
        )
    else:
        result = require_success(
            qasm3.loads, qasm3.dumps(circuit, annotation_handlers=handlers), annotation_handlers=handlers
        )
    outer = result.data[0].operation
    actual = [
        [(tag.namespace, tag.text) for tag in box.annotations]
        for box in (outer, outer.body.data[0].operation)
    ]
    assert_equal(
        "QPY" if is_binary else "OpenQASM 3", "changes the annotations", actual, [outer_tags, inner_tags]
    )
