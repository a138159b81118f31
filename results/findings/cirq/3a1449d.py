"""RouteCQC raises TimeoutError (option lookahead)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TimeoutError') or (17 <= stack.tb_lineno < 34 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import networkx as nx

q0, q1, q2, q3 = qubits = cirq.LineQubit.range(4)
circuit = cirq.Circuit(cirq.CNOT(q0, q3))

print('expected: RouteCQC succeeds', flush=True)
try:
    edges = [(0, 3), (1, 2), (1, 3), (2, 3)]
    device = nx.DiGraph([(cirq.LineQubit(a), cirq.LineQubit(b)) for a, b in edges])
    circuit = cirq.Moment(cirq.I.on_each(qubits)) + circuit  # The router places only qubits that are in use.
    mapper = cirq.HardCodedInitialMapper(dict(zip(qubits, nx.bfs_tree(device.to_undirected(), cirq.LineQubit(0)))))
    class Router(cirq.RouteCQC):
        """Only raises where RouteCQC would make the same empty choice for ever."""
        @classmethod
        def _brute_force_strategy(cls, *arguments):
            if swaps := super()._brute_force_strategy(*arguments):
                return swaps
            raise TimeoutError("The router's last resort is to swap nothing, so it never ends.")

    circuit, placed, swapped = Router(device).route_circuit(circuit, initial_mapper=mapper, lookahead_radius=1)
    entering = [placed[qubit].x for qubit in qubits]
    leaving = [swapped[placed[qubit]].x for qubit in qubits]
    qubits = sorted(device)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
