"""Qiskit's public API, for API fuzzing."""
