"""Checks of a value against an equivalent expression, and of operator classes against dense matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Operation
from qiskit.quantum_info import Clifford, CNOTDihedral, Operator, SparseObservable, SparsePauliOp, SuperOp
from qiskit.quantum_info.operators.channel.quantum_channel import QuantumChannel

from qcross.runtime.api.assertions import assert_close, get_method_name, require_success


def convert_to_dense(value: Any) -> Any:
    if isinstance(value, SparseObservable):
        value = SparsePauliOp.from_sparse_observable(value)
    return SuperOp(value) if isinstance(value, QuantumChannel) else Operator(value)


def convert_to_array(value: Any) -> Any:
    is_operator = isinstance(value, QuantumCircuit | Operation | SparseObservable) or hasattr(
        value, "input_dims"
    )
    return convert_to_dense(value).data if is_operator else np.asarray(value)


def check_value(component: str, compute: Callable[[], Any], expected: Any, tolerance: float) -> None:
    actual = require_success(compute)
    up_to_phase = isinstance(actual, Clifford | CNOTDihedral)
    assert_close(
        component,
        "has the wrong value",
        convert_to_array(actual),
        convert_to_array(expected),
        tolerance,
        up_to_phase,
    )


def check_algebra(method: str, apply: Callable[[Any, Any], Any], left: Any, right: Any) -> None:
    dense_operands = [convert_to_dense(left), convert_to_dense(right)]
    actual, expected = convert_to_dense(apply(left, right)).data, apply(*dense_operands).data
    component, up_to_phase = get_method_name(left, method), isinstance(left, Clifford | CNOTDihedral)
    assert_close(component, "differs from the dense operator", actual, expected, 1e-6, up_to_phase)
    assert_close(component, "modifies its operand", convert_to_dense(left).data, dense_operands[0].data)
