"""Emits the Python expressions that build a program in Cirq."""
