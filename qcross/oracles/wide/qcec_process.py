"""A script that runs MQT QCEC's alternating checker on a JSON request, and prints the verdict's name.

It runs in a process of its own, because QCEC's timeout cannot interrupt an operation on a decision diagram.
"""

import json
import resource
import signal
import sys
from typing import Any

MEMORY_LIMIT_BYTES = 4 << 30


def build_circuit(qubit_count: int, gates: list[list[Any]]) -> Any:
    from mqt.core.ir import QuantumComputation

    circuit = QuantumComputation(qubit_count)
    for name, angles, controls, target in gates:
        getattr(circuit, f"mc{name}")(*angles, set(controls), target)
    return circuit


def main() -> None:
    from mqt import qcec

    request = json.load(sys.stdin)
    signal.setitimer(
        signal.ITIMER_PROF, request["cpu_seconds"]
    )  # SIGPROF ends the process, with no core dump.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES,) * 2)
    expected, actual = (build_circuit(request["qubit_count"], gates) for gates in request["circuits"])
    result = qcec.verify(
        expected, actual, method="alternating", trace_threshold=request["threshold"], nthreads=1
    )
    print(result.equivalence.name)


if __name__ == "__main__":
    main()
