"""Shorter versions of runtime helpers. A reproducer uses one only if it then fails with the same values."""

from typing import Any

import numpy as np
from pytket.circuit import Circuit, OpType
from pytket.passes import DecomposeBoxes


def sample_branches(circuit: Any, shots: int, rng: np.random.Generator, _: Any) -> Any:
    # pytket cannot simulate measurements, so each shot applies the matrix of each command.
    DecomposeBoxes().apply(circuit)
    n = circuit.n_qubits
    for _ in range(shots):
        state, bits = np.eye(2**n)[0], dict.fromkeys(circuit.bits, 0)
        for command in circuit.get_commands():
            op, args, qubits = command.op, command.args, list(map(circuit.qubits.index, command.qubits))
            while op.type == OpType.Conditional and op.value == sum(
                bits[args[i]] << i for i in range(op.width)
            ):
                op, args = op.op, args[op.width :]
            if op.type == OpType.Measure:
                digits = np.arange(2**n) >> (n - 1 - qubits[0]) & 1
                bits[args[1]] = int(rng.choice(digits, p=abs(state) ** 2 / np.vdot(state, state).real))
                state = state * (digits == bits[args[1]])
            elif op.type not in (OpType.Conditional, OpType.Barrier):
                state = Circuit(n).add_gate(op, qubits).get_unitary() @ state
        yield bits, state, 1


def compute_distribution(circuit: Any, bits: Any) -> Any:
    # pytket cannot simulate measurements, so each branch holds an unnormalized state and its bit values.
    n = circuit.n_qubits
    branches = [(np.eye(2**n)[0], dict.fromkeys(circuit.bits, 0))]
    for command in circuit.get_commands():
        qubits, inputs, branches = list(map(circuit.qubits.index, command.qubits)), branches, []
        for state, values in inputs:
            op, args = command.op, command.args
            while op.type == OpType.Conditional and op.value == sum(
                values[args[i]] << i for i in range(op.width)
            ):
                op, args = op.op, args[op.width :]
            if op.type in (OpType.Measure, OpType.Reset):
                for value in (0, 1):
                    mask = value << (n - 1 - qubits[0])
                    branch = state * (np.arange(2**n) >> (n - 1 - qubits[0]) & 1 == value)
                    is_reset = op.type == OpType.Reset
                    branches += [
                        (branch[np.arange(2**n) ^ mask], values)
                        if is_reset
                        else (branch, values | {args[1]: value})
                    ]
            elif op.type in (OpType.Conditional, OpType.Barrier, OpType.Phase):
                branches += [(state, values)]
            else:
                branches += [(Circuit(n).add_gate(op, qubits).get_unitary() @ state, values)]
    probabilities = np.zeros([2] * len(bits))
    for state, values in branches:
        probabilities[tuple(values.get(bit, 0) for bit in bits)] += np.vdot(state, state).real
    return probabilities
