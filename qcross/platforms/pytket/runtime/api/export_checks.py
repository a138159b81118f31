"""Checks of whole circuits in JSON and OpenQASM."""

from typing import Any

from pytket.circuit import Circuit
from pytket.passes import DecomposeBoxes, DecomposeClassicalExp
from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str

from qcross.platforms.pytket.runtime.api.simulation import compute_distribution
from qcross.runtime.api.assertions import assert_close, assert_equal, require_success


def compute_bound_unitary(circuit: Circuit) -> Any:
    DecomposeBoxes().apply(circuit)
    circuit.symbol_substitution(dict.fromkeys(circuit.free_symbols(), 0.3))
    return circuit.get_unitary()


def check_name(component: str, circuit: Circuit, header: str | None) -> None:
    """A `header` of None selects JSON. The writer may refuse the name."""
    text = circuit.to_json() if header is None else circuit_to_qasm_str(circuit, header)
    expected, read_error = compute_bound_unitary(circuit.copy()), None
    try:
        actual = compute_bound_unitary(
            Circuit.from_json(text) if header is None else circuit_from_qasm_str(text)
        )
    except Exception as error:  # Its type depends on the name, but the fault does not.
        read_error = f"{type(error).__name__}: {str(error)[:200]}"
    assert_equal(component, "cannot be read back", read_error, None)
    assert_close(component, "changes the unitary", actual, expected, up_to_phase=True)


def check_qasm_distribution(circuit: Circuit, header: str) -> None:
    restored = require_success(circuit_from_qasm_str, circuit_to_qasm_str(circuit, header))
    DecomposeClassicalExp().apply(restored)
    actual, expected = (
        compute_distribution(restored, circuit.bits),
        compute_distribution(circuit, circuit.bits),
    )
    assert_close("OpenQASM", "changes the distribution of outcomes", actual.ravel(), expected.ravel())
