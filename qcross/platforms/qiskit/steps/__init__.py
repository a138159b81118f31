"""The declarations of Qiskit's steps. Their functions are in the modules of the same names in `runtime`."""
