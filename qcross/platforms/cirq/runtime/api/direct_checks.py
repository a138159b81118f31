"""Versions of checks that compare matrices instead of random states, for reproducers. See docs/reproducers.md."""

from typing import Any

import cirq
import numpy as np

from qcross.runtime.api.assertions import assert_views_agree, embed_literal, get_method_name


def check_matrix_views(value: Any) -> None:
    operation = value if isinstance(value, cirq.Operation) else value.on(*cirq.LineQid.for_gate(value))
    matrix, shape = cirq.unitary(value), embed_literal(cirq.qid_shape(value))
    product = cirq.apply_unitary(value, cirq.ApplyUnitaryArgs.for_unitary(qid_shape=shape))
    decomposition = cirq.decompose_once(operation, [operation])
    views = {
        get_method_name(value, "_unitary_"): matrix,
        get_method_name(value, "_apply_unitary_"): np.reshape(product, matrix.shape),
        get_method_name(value, "_decompose_"): cirq.Circuit(decomposition).unitary(operation.qubits),
    }
    assert_views_agree(views, tolerance=1e-6, up_to_phase=True)
