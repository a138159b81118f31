"""from_qasm3 raises TypeError (option constants)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (21 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import re

import pennylane as qml

text = """OPENQASM 3.0;
include "stdgates.inc";
qubit q;
rx(0.36787944117144233 * euler) q;
"""

print('expected: from_qasm3 succeeds', flush=True)
try:
    with qml.queuing.AnnotatedQueue() as queue:
        wires = qml.from_qasm3(re.sub(r"""include\s*["']stdgates.inc["']\s*;""", "", text))()["wires"]
    circuit = qml.tape.QuantumScript.from_queue(queue)
    # Every gate should act on a qubit that the text declares.
    qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
