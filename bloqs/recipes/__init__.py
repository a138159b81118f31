"""Decompositions of each gate into an SDK's built-in gates, as data. No module here imports an SDK.

A decomposition is a list of parts in time order, on qubits numbered from 0 in the gate's qubit order. It is exact,
including global phase. Only + - * / and unary minus with Python numbers are applied to angles, so any expression
type works. RV also needs sqrt and atan2 (see `bloqs.recipes.axis`).
"""
