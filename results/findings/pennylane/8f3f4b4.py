"""rowcol breaks its promise (cx)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import networkx as nx
import pennylane as qml

wires = [0, 1, 2]

def quantum_function():
    qml.CNOT(wires=[2, 0])
    qml.CNOT(wires=[1, 2])

circuit = qml.tape.make_qscript(quantum_function)()

edges = [(0, 1), (1, 2)]
[circuit], _ = qml.transforms.rowcol(circuit, nx.Graph(edges))

kept = all(set(op.wires) in map(set, edges) for op in circuit.operations if len(op.wires) == 2)
print('expected: Every CNOT lies on an edge of the graph.')
print("actual:  ", kept)
assert kept
