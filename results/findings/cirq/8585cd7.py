"""RouteCQC raises IndexError (option lookahead)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('IndexError') or (20 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import networkx as nx

q0, q1, q2 = qubits = cirq.LineQubit.range(3)
circuit = cirq.Circuit(
    cirq.CNOT(q2, q0),
    cirq.CNOT(q1, q2),
)

print('expected: RouteCQC succeeds', flush=True)
try:
    edges = [(0, 1), (1, 2)]
    device = nx.Graph([(cirq.LineQubit(a), cirq.LineQubit(b)) for a, b in edges])
    circuit, placed, swapped = cirq.RouteCQC(device).route_circuit(circuit, lookahead_radius=1)
    entering = [placed[qubit].x for qubit in qubits]
    leaving = [swapped[placed[qubit]].x for qubit in qubits]
    qubits = sorted(device)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
