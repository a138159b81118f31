"""Compares `assert_equivalent` with MQT QCEC alone, on wide circuits against their transpiled forms and mutants.

    python benchmarks/equivalence.py [--timeout SECONDS] [--mutants N] [--only TEXT]

Each tool gets the same two Qiskit circuits and the same timeout, and its time includes importing them. QCEC runs
with its default checkers and thresholds, in a forked process that is killed at the timeout. Times are CPU seconds.
Exits with 1 unless QCross gives the expected verdict in every row.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import argparse
import math
import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from random import Random
from typing import Any

from mqt import qcec
from qiskit import transpile
from qiskit.circuit import CircuitInstruction
from qiskit.circuit.library import RZGate, efficient_su2
from qiskit.synthesis import synth_qft_full
from qiskit.transpiler import CouplingMap

from qcross.testing import assert_equivalent
from qcross.testing.alignment import UndecidedError

BASIS_GATES = ["rz", "sx", "x", "cz"]
DEFAULT_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Row:
    name: str
    actual: Any
    expected: Any
    expected_verdict: str
    tolerance: float = DEFAULT_TOLERANCE


def generate_rows(mutant_count: int) -> Iterator[Row]:
    rng = Random(0)
    ansatz = efficient_su2(100, reps=3)
    ansatz = ansatz.assign_parameters([rng.uniform(-math.pi, math.pi) for _ in ansatz.parameters])
    for name, circuit in (("QFT 50", synth_qft_full(50)), ("ansatz 100", ansatz)):
        for target, coupling_map, level in (
            ("all-to-all", None, 1),
            ("heavy hex", CouplingMap.from_heavy_hex(7), 1),
            ("heavy hex", CouplingMap.from_heavy_hex(7), 3),
        ):
            compiled = transpile(
                circuit,
                basis_gates=BASIS_GATES,
                coupling_map=coupling_map,
                optimization_level=level,
                seed_transpiler=0,
            )
            label, tolerance = f"{name}, {target}, level {level}", DEFAULT_TOLERANCE
            if name == "QFT 50" and level > 1:  # From level 2, Qiskit drops the smallest controlled phases.
                yield Row(label, compiled, circuit, "different")
                label, tolerance = f"{label}, tol 0.01", 0.01
            yield Row(label, compiled, circuit, "equivalent", tolerance)
            for index in range(mutant_count):
                description, mutant = make_mutant(compiled, index, rng)
                yield Row(f"{label}, {description}", mutant, circuit, "different", tolerance)


def make_mutant(circuit: Any, mutant_index: int, rng: Random) -> tuple[str, Any]:
    """Offset one `rz` by 0.1, or remove one `cz` or `sx`. Each changes the unitary by at least 0.05."""
    gate_name, mutant = ("rz", "cz", "sx")[mutant_index % 3], circuit.copy()
    index = rng.choice([index for index, item in enumerate(circuit.data) if item.name == gate_name])
    if gate_name == "rz":
        mutant.data[index] = CircuitInstruction(
            RZGate(mutant.data[index].params[0] + 0.1), mutant.data[index].qubits
        )
        return f"rz {index} offset", mutant
    del mutant.data[index]
    return f"{gate_name} {index} removed", mutant


def run_qcross(row: Row, timeout_seconds: float) -> str:
    try:
        assert_equivalent(row.actual, row.expected, tol=row.tolerance, timeout=timeout_seconds)
    except AssertionError:
        return "different"
    except UndecidedError:
        return "undecided"
    return "equivalent"


def run_qcec(row: Row, timeout_seconds: float) -> str:
    def send_verdict(connection: Connection) -> None:
        connection.send(qcec.verify(row.expected, row.actual).equivalence.name)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_verdict, args=(sender,))
    process.start()
    process.join(timeout_seconds)
    verdict = receiver.recv() if receiver.poll() else "timeout" if process.is_alive() else "crash"
    process.kill()
    process.join()
    return str(verdict)


def get_cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_call(
    run_tool: Callable[[Row, float], str], row: Row, timeout_seconds: float
) -> tuple[str, float]:
    start_seconds = get_cpu_seconds()
    return run_tool(row, timeout_seconds), get_cpu_seconds() - start_seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each call")
    parser.add_argument(
        "--qcec-timeout", type=float, help="seconds for each call of QCEC alone, if they differ"
    )
    parser.add_argument("--mutants", type=int, default=3, help="mutants of each transpiled circuit")
    parser.add_argument("--only", default="", help="run the rows whose name contains this text")
    arguments = parser.parse_args()
    print("| Circuits | QCross | Seconds | QCEC alone | Seconds | QCEC / QCross |\n|---|---|--:|---|--:|--:|")
    failure_count = 0
    for row in generate_rows(arguments.mutants):
        if arguments.only not in row.name:
            continue
        verdict, seconds = measure_call(run_qcross, row, arguments.timeout)
        qcec_verdict, qcec_seconds = measure_call(run_qcec, row, arguments.qcec_timeout or arguments.timeout)
        if verdict != row.expected_verdict:
            verdict, failure_count = f"{verdict} (expected {row.expected_verdict})", failure_count + 1
        ratio = f"{'> ' * (qcec_verdict == 'timeout')}{qcec_seconds / seconds:.2g}"
        print(
            f"| {row.name} | {verdict} | {seconds:.2f} | {qcec_verdict} | {qcec_seconds:.2f} | {ratio} |",
            flush=True,
        )
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())
