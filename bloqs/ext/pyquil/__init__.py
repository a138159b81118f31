"""Qiskit's standard gates for PyQuil: `Gates.RYYGate(0.3)(0, 1)`."""

from bloqs.ext.pyquil.decomposition import decompose
from bloqs.ext.pyquil.definitions import get_custom_get_definitions
from bloqs.ext.pyquil.gates import Gates, QuilGate
from bloqs.ext.pyquil.results import get_qiskit_like_output

__all__ = ["Gates", "QuilGate", "decompose", "get_custom_get_definitions", "get_qiskit_like_output"]
