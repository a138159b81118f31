from collections.abc import Iterable
from typing import Any

from qcross.errors import BadInput
from qcross.testing.alignment import unify_qubit_names
from qcross.testing.arguments import DEFAULT_TOLERANCE, validate_list
from qcross.testing.circuit_import import format_qubits, import_circuit
from qcross.testing.comparison import ComparisonOptions, find_mismatch
from qcross.testing.diagrams import format_diagram, join_paragraphs

__tracebackhide__ = True

DEFAULT_TIMEOUT_SECONDS = 60


def assert_equivalent(
    actual: Any,
    expected: Any,
    *,
    tol: float = DEFAULT_TOLERANCE,
    global_phase: bool = False,
    layout: Any = None,
    ancillas: Iterable[Any] = (),
    from_zeros: bool = False,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> None:
    """Assert that two circuits, of any platforms, are equivalent on every input.

    Args:
        tol: The maximum distance. An angle error of x gives a distance of about x / 2.
        global_phase: Also compare the global phase, if both circuits are unitary.
        layout: Maps the qubits of `expected` to those of `actual`. By default, the layouts recorded in the
            circuits are used. False ignores them.
        ancillas: Qubits that start at zero.
        from_zeros: Every qubit starts at zero, so only the states are compared.
        timeout: The seconds that a comparison may take, if the circuits are too wide to simulate.
    """
    options = ComparisonOptions(tol, global_phase, from_zeros, timeout_seconds=timeout)
    actual_circuit, expected_circuit = unify_qubit_names(
        import_circuit(actual, counterpart=expected, layout=layout, allow_unbound=True),
        import_circuit(expected, layout=False if layout is False else None, allow_unbound=True),
    )
    get_name = (actual_circuit if actual_circuit.platform else expected_circuit).get_qubit_name
    ancilla_names = [get_name(qubit) for qubit in validate_list("ancillas", ancillas)]
    actual_names, expected_names = actual_circuit.qubits, expected_circuit.qubits
    if unknown_names := [name for name in ancilla_names if name not in (*actual_names, *expected_names)]:
        raise BadInput(f"Neither circuit has the ancilla {format_qubits(unknown_names)}.")
    if (mismatch := find_mismatch(actual_circuit, expected_circuit, options, ancilla_names)) is None:
        return
    summary = f"The circuits are not equivalent. {mismatch.summary}"
    diagrams = format_diagram("Expected", expected_circuit), format_diagram("Actual", actual_circuit)
    labels = format_qubits([name for name in actual_names if name not in (*expected_names, *ancilla_names)])
    hint = f"Only the actual circuit has {labels}. List the qubits that start at zero in `ancillas`."
    hint = hint if labels and not from_zeros else ""
    raise AssertionError(join_paragraphs(summary, *diagrams, mismatch.format_example(), hint))
