"""Equivalence checking with MQT QCEC, of which only the alternating decision diagram checker is used.

QCEC's ZX checker rounds angles and cannot show a difference, and its simulation checker cannot show equivalence.
"""

import json
import math
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version

import numpy as np
from packaging.specifiers import SpecifierSet

from bloqs import GATES
from qcross.lowering.synthesis import compute_euler_angles, synthesize_unitary
from qcross.oracles.wide import qcec_process
from qcross.oracles.wide.circuits import MAX_GATE_QUBITS, Circuit, compute_matrix
from qcross.oracles.wide.problems import Problem, Verdict
from qcross.program import Block, Instruction, Operation
from qcross.program.editing import map_qubits
from qcross.program.gates import Matrix
from qcross.reference import Intractable

type _QcecGate = tuple[str, Sequence[float], Sequence[int], int]
"""A name, its angles, its controls and its target."""

METHOD = "MQT QCEC"
SUPPORTED_VERSIONS = SpecifierSet("==3.11.*")
"""The meaning of `trace_threshold`, on which the verdict "equivalent" depends, differs between releases."""
_ROUNDING_PER_GATE = 1e-12
"""QCEC merges weights that are within 2e-13 of each other."""


def check_with_qcec(problem: Problem, tolerance: float, deadline: float) -> Verdict:
    """Compare the unitaries of the unfused `problem` on all inputs, whatever its zero wires and measurements."""
    if problem.compares_phase or not all(
        gate.is_unitary for gate in (*problem.expected.gates, *problem.actual.gates)
    ):
        return Verdict("undecided")
    if not _is_installed():
        return Verdict("undecided", reason="MQT QCEC 3.11 may decide it: pip install 'qcross[qcec]'.")
    try:
        circuits = [list(_convert_circuit(circuit)) for circuit in (problem.expected, problem.actual)]
    except Intractable as error:
        return Verdict("undecided", reason=f"MQT QCEC cannot read {error}.")
    qubit_count, gate_names = len(problem.expected.outputs), {gate[0] for gates in circuits for gate in gates}
    # Without rotations, every weight in the decision diagram is 0 or ±1, so there is no rounding.
    is_exact = gate_names <= {"x", "z"}
    if not is_exact and sum(map(len, circuits)) * _ROUNDING_PER_GATE > tolerance / 2:
        return Verdict(
            "undecided", reason=f"The rounding error of MQT QCEC may exceed tolerance {tolerance:g}."
        )
    cpu_seconds = max(math.ceil(deadline - time.thread_time()), 1)
    # Each level of the diagram may deviate. QCEC compares squared off-diagonal weights with the threshold.
    threshold = (tolerance / (8 * qubit_count)) ** 2
    request = {
        "qubit_count": qubit_count,
        "circuits": circuits,
        "threshold": threshold,
        "cpu_seconds": cpu_seconds,
    }
    # The process limits its own CPU time. The wall-clock timeout is for one that is blocked.
    request_text, timeout_seconds = json.dumps(request), 60 + 20 * cpu_seconds
    try:
        command = [sys.executable, "-P", qcec_process.__file__]
        result = subprocess.run(
            command, input=request_text, capture_output=True, text=True, timeout=timeout_seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return Verdict("undecided", reason="MQT QCEC timed out.")
    if result.returncode == -signal.SIGPROF:
        return Verdict("undecided", reason="MQT QCEC timed out.")
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
        return Verdict("undecided", reason=f"MQT QCEC failed ({cause}).")
    if result.stdout.strip() in ("equivalent", "equivalent_up_to_global_phase"):
        return Verdict("equivalent", METHOD)
    if result.stdout.strip() != "not_equivalent":
        return Verdict("undecided", reason=f"MQT QCEC answered {result.stdout.strip()}.")
    is_observable = not (problem.zero_wires or problem.discarded_outputs) and problem.preserves_distance
    if is_exact and is_observable and (gate_names <= {"x"} or not problem.measured_outputs):
        return Verdict("different", METHOD, 1.0)  # A basis state or a sum of two has orthogonal outputs.
    reason = "MQT QCEC finds different matrices, but that may be rounding, or have no effect on the result."
    return Verdict("undecided", reason=reason)


def _is_installed() -> bool:
    try:
        return version("mqt.qcec") in SUPPORTED_VERSIONS
    except PackageNotFoundError:
        return False


def _convert_circuit(circuit: Circuit) -> Iterator[_QcecGate]:
    for gate in circuit.gates:
        yield from _convert_node(gate.to_node(), ())
    wires = list(circuit.outputs)
    for index in range(len(wires)):
        if (wire := wires[index]) != index:
            yield from _convert_node(Operation("swap", (index, wire)), ())
            wires[wires.index(index)], wires[index] = wire, index


def _convert_node(node: Instruction, controls: tuple[int, ...]) -> Iterator[_QcecGate]:
    assert isinstance(node, Operation | Block)
    if node.modifiers and (modifier := node.modifiers[0]).kind == "control":
        qubits, targets = node.qubits[: modifier.num_qubits], node.qubits[modifier.num_qubits :]
        flips = [
            ("x", (), (), qubit) for qubit, value in zip(qubits, modifier.state, strict=True) if not value
        ]
        yield from flips
        yield from _convert_node(
            replace(node, qubits=targets, modifiers=node.modifiers[1:]), controls + qubits
        )
        yield from flips
    elif len(node.qubits) > MAX_GATE_QUBITS:
        raise Intractable(
            f"{node.name if isinstance(node, Operation) else 'a block'} on {len(node.qubits)} qubits"
        )
    else:
        (local_node,) = map_qubits((node,), {qubit: index for index, qubit in enumerate(node.qubits)})
        assert isinstance(local_node, Operation | Block)
        yield from _convert_matrix(compute_matrix(local_node), node.qubits, controls)


def _convert_matrix(
    matrix: Matrix, qubits: tuple[int, ...], controls: tuple[int, ...]
) -> Iterator[_QcecGate]:
    half = len(matrix) // 2
    if not qubits:
        if controls and (phase := float(np.angle(matrix[0, 0]))):
            yield "p", (phase,), controls[:-1], controls[-1]
    elif name := next((name for name in "xz" if np.array_equal(matrix, GATES[name].matrix())), None):
        yield name, (), controls, qubits[0]
    elif np.array_equal(matrix[:half], np.eye(half, 2 * half)):
        yield from _convert_matrix(matrix[half:, half:], qubits[1:], (*controls, qubits[0]))
    elif np.array_equal(matrix, GATES["swap"].matrix()):
        yield from (("x", (), (*controls, qubits[index]), qubits[1 - index]) for index in (0, 1, 0))
    elif len(qubits) == 1:
        theta, phi, lam, phase = compute_euler_angles(matrix)
        yield "u", (theta, phi, lam), controls, qubits[0]
        yield from _convert_matrix(np.exp([[1j * (phase - (phi + lam) / 2)]]), (), controls)
    else:
        for node in synthesize_unitary(matrix, qubits):
            yield from _convert_node(node, controls)
