from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from qcross.errors import BadInput
from qcross.program.editing import measure_all
from qcross.testing import inputs, sdks

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__tracebackhide__ = True


def programs(
    *,
    qubits: int = 3,
    gates: str | Iterable[str] | None = None,
    min_gates: int = 0,
    max_gates: int = 12,
    measure: bool = False,
    platform: str = sdks.PROGRAM_PLATFORM_NAME,
) -> SearchStrategy[Any]:
    """Return a strategy for circuits of `platform`. It shrinks to fewer gates, and to earlier `gates`."""
    try:
        from hypothesis import strategies as st
    except ImportError:
        raise BadInput("This strategy needs Hypothesis: pip install 'qcross[hypothesis]'.") from None
    gate_set = inputs.GateSet.from_arguments(qubits, gates, inputs.DEFAULT_RANDOM_GATES)
    gate_counts, target = inputs.make_length_range(min_gates, max_gates), sdks.resolve_platform(platform)
    angle = st.sampled_from(sorted(inputs.SPECIAL_ANGLES, key=abs)) | st.floats(-math.tau, math.tau)

    def make_gate_strategy(name: str) -> SearchStrategy[Any]:
        width, angle_count = inputs.GATE_ARITIES[name]
        wires = st.lists(st.integers(0, qubits - 1), min_size=width, max_size=width, unique=True).map(tuple)
        return st.builds(gate_set.make_instruction, st.just(name), wires, st.tuples(*[angle] * angle_count))

    def make_circuit(nodes: list[Any]) -> Any:
        program = gate_set.make_program(tuple(nodes))
        return sdks.build_circuit(measure_all(program) if measure else program, target)

    nodes = st.one_of([make_gate_strategy(name) for name in gate_set.gates])
    return st.lists(nodes, min_size=gate_counts[0], max_size=gate_counts[-1]).map(make_circuit)
