"""from_qasm3 gives a wrong result (for)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import re
from collections import Counter

import numpy as np
import pennylane as qml

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit[1] q;
for int _ in [0:0] {
  x q[0];
}
"""

with qml.queuing.AnnotatedQueue() as queue:
    wires = qml.from_qasm3(re.sub(r"""include\s*["']stdgates.inc["']\s*;""", "", text))()["wires"]
circuit = qml.tape.QuantumScript.from_queue(queue)
# Every gate should act on a qubit that the text declares.
qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))

circuit = circuit.copy(measurements=[*circuit.measurements, qml.sample(wires=wires)])

device = qml.device("default.qubit", wires=wires, seed=1)
[samples] = qml.execute([circuit.copy(shots=50)], device)
result = Counter("".join(str(int(bit)) for bit in shot) for shot in np.reshape(samples, (50, -1)).tolist())

expected = {'1': 1.0}
actual = {bits: count / 50 for bits, count in sorted(result.items())}
print("expected:", expected)
print("actual:  ", actual)
assert all(abs(actual.get(bits, 0) - expected.get(bits, 0)) < 0.5 for bits in actual | expected)
