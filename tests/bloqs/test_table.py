import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from qiskit.circuit import library
from qiskit.quantum_info import Operator

from bloqs import GATES, find_gate

NAMES = """id h x y z s sdg t tdg sx sxdg p r rv rx ry rz u u1 u2 u3 ch cx cy cz cs csdg csx cp crx cry crz
cu cu1 cu3 dcx ecr swap iswap rxx ryy rzz rzx xx_plus_yy xx_minus_yy ccx ccz cswap rccx c3x c3sx rc3x c4x"""


def test_table_has_expected_order():
    assert list(GATES) == NAMES.split()


def test_matrix_matches_qiskit_in_reversed_qubit_order(gate, angle_sampler, assert_close):
    for angles in (angle_sampler(gate), [0.0] * len(gate.params), [math.pi] * len(gate.params)):
        qiskit_gate = getattr(library, gate.title + "Gate")(*angles)
        assert gate.num_qubits == qiskit_gate.num_qubits
        assert gate.matrix(*angles).dtype == np.complex128
        assert_close(gate.matrix(*angles), Operator(qiskit_gate).reverse_qargs().data)


def test_shared_matrix_is_read_only(gate, angle_sampler):
    first_matrix, second_matrix = (gate.matrix(*angle_sampler(gate)) for _ in range(2))
    assert not (first_matrix.flags.writeable and np.shares_memory(first_matrix, second_matrix))


def test_gates_round_trip_through_pickle(gate, angle_sampler, assert_close):
    assert_close(
        pickle.loads(pickle.dumps(gate)).matrix(*angle_sampler(gate)), gate.matrix(*angle_sampler(gate))
    )


def test_find_gate_accepts_aliases(gate):
    assert {find_gate(name) for name in (gate.name, gate.title, gate.title + "Gate")} == {gate}


@pytest.mark.parametrize(
    ("name", "angles", "message"),
    [
        ("h", [1.0], "H takes 0 angles, but got 1"),
        ("r", [1.0], r"R takes 2 angles \(theta, phi\), but got 1"),
    ],
)
def test_wrong_angle_count_raises(name, angles, message):
    with pytest.raises(ValueError, match=message):
        GATES[name].matrix(*angles)


def test_table_and_recipes_import_no_sdk():
    script = "import sys, bloqs.recipes.cirq, bloqs.recipes.quil; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in modules
    assert not modules & {"cirq", "pyquil", "qiskit", "scipy", "sympy"}
