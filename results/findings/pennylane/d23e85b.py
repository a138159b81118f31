"""default.clifford raises ValueError (sx, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (22 <= stack.tb_lineno < 29 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.adjoint(qml.SX(wires=0))
    return qml.sample(wires=[0])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: default.clifford succeeds', flush=True)
try:
    circuit = circuit.copy(operations=[*map(qml.Identity, wires), *circuit.operations])
    from collections import Counter
    import pennylane as qml
    device = qml.device("default.clifford", seed=155394689)
    [samples] = qml.execute([circuit.copy(shots=2048)], device)
    result = Counter("".join(str(int(bit)) for bit in shot) for shot in np.reshape(samples, (2048, -1)).tolist())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
