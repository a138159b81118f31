"""Qiskit's standard gates as NumPy matrices, and as gates for Cirq and PyQuil (see `bloqs.ext`)."""

from bloqs.gate import Gate
from bloqs.table import GATES, find_gate

__all__ = ["GATES", "Gate", "find_gate"]
