"""Program gives a wrong result (phased_unitary, factor-first)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from unittest.mock import patch

import numpy as np
from pyquil import Program
from pyquil.quilatom import Parameter, quil_cis, substitute_array
from pyquil.quilbase import Gate
from pyquil.simulation.matrices import QUANTUM_GATES
from pyquil.simulation.tools import program_unitary

circuit = Program()
p0 = Parameter("p0")
circuit.defgate("G1", np.array([[(-0.02814269691740723+0.576941715960116j) * (quil_cis(p0)), (0.5781603935652636+0.5762610556923579j) * (quil_cis(p0))], [(0.08721643288067116+0.811627709501581j) * (quil_cis(p0)), (-0.46743078116669456-0.339355594948252j) * (quil_cis(p0))]]), [p0])
circuit += Gate("G1", [1.0], [0])

gates = [gate for gate in circuit if isinstance(gate, Gate)]

def matrix_of(definition):
    def matrix(*angles):
        return substitute_array(definition.matrix, dict(zip(definition.parameters, angles))).astype(complex)
    return matrix if definition.parameters else matrix()

with patch.dict(QUANTUM_GATES, {d.name: matrix_of(d) for d in circuit.defined_gates}):
    actual = program_unitary(gates, 1)
expected = np.array([
    [-0.500685277944+0.288041676595j, -0.172525564235+0.797860372923j],
    [-0.635837928217+0.511914420618j, 0.033003957783-0.576684050218j],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
