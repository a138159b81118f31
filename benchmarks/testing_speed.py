"""Compares the CPU time of `qcross.testing` with unitaryguard 0.2.0 and Qiskit's Operator.

    uv pip install unitaryguard==0.2.0
    python benchmarks/testing_speed.py

Both checkers get the same two transforms, each of which changes every circuit, and the same gates and lengths.
The time includes generating the circuits and running the transform. Exits with 1 if a goal is missed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import unitaryguard
from qiskit import QuantumCircuit, transpile
from qiskit.quantum_info import Operator
from qiskit.synthesis import synth_qft_full

from qcross import Operation, Program
from qcross.testing import assert_equivalent, check_exhaustively, check_transform

type Transform = Callable[[Any], Any]

GATES = ["h", "s", "sdg", "t", "tdg", "cx"]
ROUND_COUNT = 3
GATE_IDENTITIES = {
    "h": ("h", "h", "h"),
    "s": ("t", "t"),
    "sdg": ("tdg", "tdg"),
    "t": ("s", "tdg"),
    "tdg": ("sdg", "t"),
    "cx": ("cx", "cx", "cx"),
}


def append_pair(program: Program) -> Program:
    return Program(program.num_qubits, (*program.operations, Operation("h", (0,)), Operation("h", (0,))))


def append_pair_baseline(circuit: Any) -> Any:
    pair = [unitaryguard.Gate("h", (0,)), unitaryguard.Gate("h", (0,))]
    return unitaryguard.Circuit(circuit.n_qubits, [*circuit.gates, *pair])


def rewrite_gates(program: Program) -> Program:
    gates = [
        Operation(name, gate.qubits)
        for gate in program.operations
        if isinstance(gate, Operation)
        for name in GATE_IDENTITIES[gate.name]
    ]
    return Program(program.num_qubits, tuple(gates))


def rewrite_all_baseline(circuit: Any) -> Any:
    gates = [
        unitaryguard.Gate(name, gate.qubits) for gate in circuit.gates for name in GATE_IDENTITIES[gate.kind]
    ]
    return unitaryguard.Circuit(circuit.n_qubits, gates)


def run_check(transform: Transform, qubits: int, samples: int) -> int:
    report = check_transform(
        transform, qubits=qubits, gates=GATES, samples=samples, min_gates=1, max_gates=12
    )
    assert report.changed == samples
    return samples


def run_check_baseline(transform: Transform, qubits: int, samples: int) -> int:
    settings = {"n_qubits": qubits, "gate_set": GATES, "n_samples": samples, "min_gates": 1, "max_gates": 12}
    assert unitaryguard.check_transform(transform, unitaryguard.CheckConfig(**settings, seed=0)).ok
    return samples


def run_exhaustive_check(transform: Transform) -> int:
    return check_exhaustively(transform, qubits=2, gates=GATES, max_length=4).changed


def run_exhaustive_baseline(transform: Transform) -> int:
    report = unitaryguard.check_transform_exhaustive(transform, 2, GATES, 4)
    assert report.ok
    return int(report.n_checked)


def measure_cpu_time[T](workload: Callable[[], T]) -> tuple[T, float]:
    start_seconds = time.process_time()
    result = workload()
    return result, time.process_time() - start_seconds


def measure_rates(
    run: Callable[[], int], run_baseline: Callable[[], int], round_count: int
) -> tuple[float, float]:
    """Return the circuits per CPU-second of each checker, as the best of `round_count` interleaved rounds."""
    runs = [[measure_cpu_time(workload) for workload in (run, run_baseline)] for _ in range(round_count)]
    execution_rate, baseline_rate = (
        max(count / seconds for count, seconds in measurements) for measurements in zip(*runs, strict=True)
    )
    return execution_rate, baseline_rate


def build_qft_pair(num_qubits: int) -> tuple[QuantumCircuit, QuantumCircuit]:
    qft = synth_qft_full(num_qubits)
    return transpile(qft, basis_gates=["h", "p", "cx", "swap"], optimization_level=0), qft


def main() -> int:
    has_missed_goal = False

    def print_row(name: str, rate: float, baseline_rate: float, goal: int) -> None:
        nonlocal has_missed_goal
        has_missed_goal |= rate < goal * baseline_rate
        print(
            f"{name:36}{rate:10,.5g}{baseline_rate:10,.4g}{rate / baseline_rate:9,.1f}x{goal:5}x", flush=True
        )

    print(f"{'per CPU-second':36}{'QCross':>10}{'other':>10}{'ratio':>10}{'goal':>6}")
    for transform, baseline_transform in (
        (append_pair, append_pair_baseline),
        (rewrite_gates, rewrite_all_baseline),
    ):
        for qubits, goal, samples, round_count in (
            (3, 2, 2000, ROUND_COUNT),
            (6, 5, 300, ROUND_COUNT),
            (9, 100, 12, 1),
        ):
            pair = (
                partial(run_check, transform, qubits, 2000),
                partial(run_check_baseline, baseline_transform, qubits, samples),
            )
            print_row(
                f"check, {qubits} qubits, {transform.__name__}", *measure_rates(*pair, round_count), goal
            )
        print_row(
            f"exhaustive, {transform.__name__}",
            *measure_rates(
                partial(run_exhaustive_check, transform),
                partial(run_exhaustive_baseline, baseline_transform),
                2,
            ),
            3,
        )

    assert_equivalent(
        *build_qft_pair(3)
    )  # Load the Qiskit importer before timing; Operator is already loaded.
    # The baseline is twice Operator's time on the cheaper of the two circuits.
    compiled_circuit, qft = build_qft_pair(12)
    _, qcross_seconds = measure_cpu_time(partial(assert_equivalent, compiled_circuit, qft))
    _, baseline_seconds = measure_cpu_time(partial(Operator, qft))
    print_row("assert_equivalent, 12-qubit QFT", 1 / qcross_seconds, 1 / (2 * baseline_seconds), 100)
    _, cpu_seconds = measure_cpu_time(partial(assert_equivalent, *build_qft_pair(20)))
    print(f"assert_equivalent on a 20-qubit QFT takes {cpu_seconds:.1f} CPU-seconds.")
    return int(has_missed_goal)


if __name__ == "__main__":
    sys.exit(main())
