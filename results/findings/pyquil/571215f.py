"""PyQVM gives a wrong result (unitary, inverse)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from pyquil import Program
from pyquil.pyqvm import PyQVM
from pyquil.quilbase import Gate
from pyquil.simulation import ReferenceWavefunctionSimulator

circuit = Program()
circuit.defgate("G1", np.array([
    [-0.6566594609660361-0.5860194266770162j, 0.4347809333270657-0.19064397157052052j],
    [-0.4666226925071353+0.08742337626932106j, -0.21240440823979428+0.8541105218175028j],
]))
circuit += Gate("G1", [], [0]).dagger()

qvm = PyQVM(1, ReferenceWavefunctionSimulator).execute(circuit)
result = qvm.wf_simulator.wf

expected = np.array([-0.656659460966+0.586019426677j, 0.434780933327+0.190643971571j])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
