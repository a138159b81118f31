"""Cirq's public API, for API fuzzing."""
