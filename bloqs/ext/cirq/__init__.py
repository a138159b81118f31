"""Qiskit's standard gates for Cirq: `Gates.RYYGate(0.3)(a, b)`."""

from bloqs.ext.cirq.gates import CompositeGate, Gates
from bloqs.ext.cirq.results import get_qiskit_like_output

__all__ = ["CompositeGate", "Gates", "get_qiskit_like_output"]
