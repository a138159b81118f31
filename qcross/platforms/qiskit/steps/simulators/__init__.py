"""Aer's simulation methods, and Qiskit's own simulators."""

from qcross.platforms.qiskit.steps.simulators import aer, builtin

STEPS = (*aer.STEPS, *builtin.STEPS)
