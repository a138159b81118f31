"""Checks of transpiler passes and of the preset pass managers."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dill
import numpy as np
from qiskit.quantum_info import Operator
from qiskit.transpiler import Layout, PassManager

from qcross.platforms.qiskit.runtime.api.semantics import get_matrix, simulate_outcomes
from qcross.runtime.api.assertions import assert_close, assert_equal, embed_literal, require_success


def assert_equivalent(name: str, result: Any, circuit: Any, preserved: str, tolerance: float) -> None:
    """`preserved` is "matrix", "matrix up to phase", "state" or "distribution". The last two start from zero."""
    if "matrix" in preserved and not circuit.num_clbits:
        assert_close(
            name,
            "changes the matrix",
            Operator.from_circuit(result).data,
            get_matrix(circuit),
            tolerance,
            preserved != "matrix",
        )
        return
    actual, expected = simulate_outcomes(result), simulate_outcomes(circuit)
    if preserved == "distribution":
        actual, expected = np.einsum("kii->k", actual), np.einsum("kii->k", expected)
    assert_close(name, "changes the state or the outcomes", actual, expected, tolerance)


def check_pass(name: str, passes: Sequence[Any], circuit: Any, preserved: str, gate_tolerance: float) -> None:
    original = copy.deepcopy(circuit)
    result = PassManager(passes).run(circuit)
    # A pass may expand any other instruction into several gates, and round each.
    is_elementary = all(item.name in ("rx", "ry", "rz", "cx") for item in original.data)
    gate_count = original.size() + (0 if is_elementary else 8)
    assert_equivalent(name, result, original, preserved, gate_tolerance * gate_count)
    assert_equivalent(f"{name} on its input", circuit, original, "matrix", 1e-3)


def iter_instructions(circuit: Any, qubits: Sequence[int]) -> Iterator[tuple[Any, tuple[int, ...]]]:
    """Yield each operation but barriers and control flow, with the outermost circuit's qubit indices."""
    for item in circuit.data:
        indices = tuple(qubits[circuit.find_bit(qubit).index] for qubit in item.qubits)
        for block in getattr(item.operation, "blocks", ()):
            yield from iter_instructions(block, indices)
        if not item.is_control_flow() and item.name not in ("barrier", "break_loop", "continue_loop"):
            yield item.operation, indices


def check_routing(name: str, passes: Sequence[Any], circuit: Any, edges: Sequence[tuple[int, int]]) -> None:
    result = PassManager(passes).run(circuit)
    pairs = {qubits for _, qubits in iter_instructions(result, range(result.num_qubits)) if len(qubits) == 2}
    assert_equal(
        name,
        "leaves gates on uncoupled qubits",
        {pair for pair in pairs if not {pair, pair[::-1]} & set(edges)},
        set(),
    )
    assert_equivalent(name, result, circuit, "state", 1e-7)


def check_compiler(
    name: str,
    compile_circuit: Callable[[Any], Any],
    circuit: Any,
    target: Any,
    preserved: str,
    is_supported: bool,
) -> None:
    """`is_supported` says that the target is universal and has every kind of operation that the circuit needs."""
    result = require_success(compile_circuit, circuit) if is_supported else compile_circuit(circuit)
    for operation, qubits in (
        iter_instructions(result, range(result.num_qubits)) if target is not None else ()
    ):
        is_native = target.instruction_supported(operation.name, qubits)
        assert_equal(f"{name} for a Target", f"leaves {operation.name} on {qubits}", is_native, True)
    assert_equivalent(name, result, circuit, preserved, 2e-4 * (circuit.size() + 8))


def run_passes(passes: Sequence[Any], circuit: Any) -> Any:
    """Return the result and those properties that can be compared."""
    manager = PassManager(passes)
    result = manager.run(circuit)
    properties = {
        key: value
        for key, value in manager.property_set.items()
        if isinstance(value, int | float | str | Layout) and "time" not in key
    }
    return result, properties


def check_reuse(
    name: str,
    build: Callable[[], Any],
    surround: Callable[[Any], Any],
    first: Any,
    second: Any,
    is_pickled: bool,
) -> str | None:
    expected = run_passes(surround(build()), second)
    if run_passes(surround(build()), second) != expected:
        return "two new passes disagree"
    used = build()
    run_passes(surround(used), first)
    assert_equal(name, "depends on an earlier run", run_passes(surround(used), second), expected)
    if is_pickled:
        restored = require_success(dill.loads, require_success(dill.dumps, build()))
        assert_equal(
            f"{name} after pickling",
            "differs from a new pass",
            run_passes(surround(restored), second),
            expected,
        )
    return None


def check_analysis(name: str, analysis: Any, circuit: Any, key: str, expected: Any) -> None:
    manager = PassManager([analysis])
    manager.run(circuit)
    assert_equal(name, f"computes the wrong {key}", manager.property_set[key], expected)


def check_coupling_analysis(
    name: str, analysis: Any, circuit: Any, key: str, edges: Sequence[tuple[int, int]]
) -> None:
    pairs = [
        qubits for _, qubits in iter_instructions(circuit, range(circuit.num_qubits)) if len(qubits) == 2
    ]
    check_analysis(name, analysis, circuit, key, all(pair in edges for pair in pairs))


def get_duration(circuit: Any, item: Any, target: Any) -> int:
    if item.name == "barrier":
        return 0
    if item.name == "delay":
        scale = {"dt": 1, "ns": 1e-9 / target.dt, "us": 1e-6 / target.dt}[item.operation.unit]
        return round(float(item.params[0] * scale))
    qubits = tuple(circuit.find_bit(qubit).index for qubit in item.qubits)
    return round(float(target[item.name][qubits].duration / target.dt))


def assert_schedule(name: str, result: Any, target: Any, is_aligned: bool, is_padded: bool) -> int:
    """Return the time at which the last operation ends."""
    clocks = dict.fromkeys(result.qubits, 0)
    for item, start in zip(result.data, result.op_start_times, strict=True):
        gaps = [start - clocks[qubit] for qubit in item.qubits]
        negative_gaps = [gap for gap in gaps if gap < 0]
        assert_equal(
            f"Timing by {name}", f"starts {item.name} before its predecessor ends", negative_gaps, []
        )
        assert_equal(
            f"Timing by {name}", f"leaves a gap before {item.name}", is_padded and max(gaps) > 0, False
        )
        if is_aligned and item.name not in ("delay", "barrier", "reset"):
            alignment = target.acquire_alignment if item.name == "measure" else target.pulse_alignment
            assert_equal(f"Alignment by {name}", f"misaligns {item.name}", start % alignment, 0)
        clocks |= dict.fromkeys(item.qubits, start + get_duration(result, item, target))
    return max(clocks.values())


def check_scheduling(passes: Sequence[Any], circuit: Any, target: Any) -> None:
    """Each prefix of `passes` is checked, so that the first faulty pass is named."""
    names = [type(item).__name__ for item in passes]
    clocks = dict.fromkeys([*circuit.qubits, *circuit.clbits], 0)
    for item in circuit.data:
        wires = [*item.qubits, *item.clbits]
        clocks |= dict.fromkeys(
            wires, max(clocks[wire] for wire in wires) + get_duration(circuit, item, target)
        )
    for index, name in enumerate(names):
        result = PassManager(passes[: index + 1]).run(circuit)
        assert_equivalent(name, result, circuit, "matrix", 1e-6)
        if name.endswith(("Analysis", "Reschedule", "Delay", "Decoupling")):
            is_aligned = embed_literal(
                "ConstrainedReschedule" in names[: index + 1] and "Decoupling" not in name
            )
            length = assert_schedule(name, result, target, is_aligned, name.endswith(("Delay", "Decoupling")))
            if name.endswith("Analysis"):
                assert_equal(name, "is longer than the critical path", length, max(clocks.values()))
            if name == "PadDelay":
                assert_equal(
                    "QuantumCircuit.estimate_duration",
                    "differs from the schedule",
                    result.estimate_duration(target, "dt"),
                    length,
                )


def check_scheduled_compiler(compile_circuit: Callable[[Any], Any], circuit: Any, target: Any) -> str | None:
    result = compile_circuit(circuit)
    if result.has_control_flow_op():
        return "the schedule of control flow is not defined"
    assert_schedule("transpile with scheduling_method", result, target, True, True)
    return None
