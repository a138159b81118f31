import itertools
import json
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial

import cirq
import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit, QuantumRegister, transpile
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import (
    CouplingMap,
    PassManager,
    TransformationPass,
    generate_preset_pass_manager,
    passes,
)

from qcross import Operation, Program
from qcross.program.editing import map_qubits
from qcross.testing import BadInput, Decline, Layout, TransformFailed, check_exhaustively, check_transform
from qcross.testing.inputs import DEFAULT_RANDOM_GATES

with suppress(ModuleNotFoundError):  # Only the pyquil_in_process tests use these names.
    import pyquil
    from pyquil import gates as quil


def make_t_merger(replacement):
    def merge_gates(program):
        merged_gates = []
        for gate in program.operations:
            if gate.name == "t" and merged_gates[-1:] == [gate]:
                merged_gates[-1] = Operation(replacement, gate.qubits)
            else:
                merged_gates.append(gate)
        return Program(program.num_qubits, merged_gates)

    return merge_gates


def get_failure_report(transform, check=check_transform, **options):
    with pytest.raises(TransformFailed) as exc_info:
        check(transform, **options)
    return exc_info.value.report


def get_gate_names(program):
    return [getattr(node, "name", node.kind) for node in program.operations]


@pytest.mark.parametrize("qubits", [1, 3, 6, 9])
def test_check_finds_and_reduces_injected_bug(qubits):
    options = {"qubits": qubits, "gates": "h,t", "samples": 100, "seed": 7}
    assert check_transform(make_t_merger("s"), **options).changed
    report = get_failure_report(make_t_merger("sdg"), **options)
    assert report.counterexample.program == Program(1, [Operation("t", [0])] * 2)
    assert "with seed 7" in str(report) and "──t──t──" in str(report) and "flaky" not in str(report)
    assert report == get_failure_report(make_t_merger("sdg"), **options)


def test_generated_inputs_match_options():
    inputs = []
    check_transform(
        lambda program: inputs.append(program) or program,
        qubits=4,
        gates=["RZ", "cx"],
        samples=250,
        min_gates=2,
        max_gates=5,
    )
    assert 240 < len(set(inputs)) <= len(inputs) == 250
    assert {program.size for program in inputs} == {2, 3, 4, 5}
    instructions = {(gate.name, gate.qubits) for program in inputs for gate in program.operations}
    assert len(instructions) == 4 + 12


def test_exhaustive_checks_each_sequence_once_shortest_first():
    inputs = []
    report = check_exhaustively(
        lambda program: inputs.append(program) or program, qubits=2, gates="h,t,cx", max_length=5
    )
    assert report.tested == len(set(inputs)) == sum(6**gate_count for gate_count in range(1, 6))
    assert [program.size for program in inputs] == sorted(program.size for program in inputs)


@pytest.mark.parametrize("qubits", [1, 6])
def test_exhaustive_stops_after_first_failing_length(qubits):
    options = {"check": check_exhaustively, "qubits": qubits, "gates": "h,t", "max_length": 3}
    report = get_failure_report(make_t_merger("sdg"), **options)
    assert (list(report.lengths), report.failed) == ([1, 2], qubits)
    sequences = itertools.product(range(2 * qubits), repeat=3)
    failing_count = sum(
        sequence[1] >= qubits and sequence[1] in (sequence[0], sequence[2]) for sequence in sequences
    )
    assert (
        get_failure_report(make_t_merger("sdg"), all_lengths=True, **options).failed == qubits + failing_count
    )


def raise_on_cx(program):
    if "cx" in get_gate_names(program):
        raise KeyError("cx")
    return program


def hang_on_cx(program):
    while "cx" in get_gate_names(program):
        pass
    return program


@pytest.mark.parametrize(
    ("transform", "kind", "message", "gates"),
    [
        (raise_on_cx, "raised", "in raise_on_cx", ["cx"]),
        (hang_on_cx, "hang", "did not return in 0.2 seconds", ["cx"]),
        (lambda program: sys.exit(0), "raised", "SystemExit", []),
        (lambda program: Program(1, [Operation("h", [5])]), "raised", "InvalidProgram", []),
        (
            lambda program: None if "cz" in get_gate_names(program) else program,
            "invalid",
            "returned None",
            ["cz"],
        ),
        (lambda program: list(program.operations), "invalid", "returned a list", []),
        (
            lambda program: Program(program.num_qubits, [*program.operations, Operation("reset", [0])]),
            "wrong",
            "not equivalent",
            [],
        ),
    ],
)
def test_check_classifies_failure_kinds(transform, kind, message, gates):
    report = get_failure_report(transform, timeout=0.2)
    assert (report.counterexample.kind, get_gate_names(report.counterexample.program)) == (kind, gates)
    assert message in str(report) and "qcross/testing" not in str(report)


@pytest.mark.parametrize("is_faulty_call", [lambda call: call == 5, lambda call: call % 3 == 2])
def test_check_reports_flaky_transform(is_faulty_call):
    calls = itertools.count()

    def append_x_intermittently(program):
        return replace(
            program, operations=(*program.operations, *[Operation("x", [0])] * is_faulty_call(next(calls)))
        )

    message = str(get_failure_report(append_x_intermittently))
    assert "is flaky" in message and "Output:" in message


def test_check_fails_if_all_inputs_are_declined():
    def decline_long_input(program, limit):
        if program.size > limit:
            raise Decline
        return program

    assert "nothing was tested" in str(get_failure_report(partial(decline_long_input, limit=0), samples=40))
    assert not get_failure_report(partial(decline_long_input, limit=0), check_exhaustively).ok
    report = check_transform(partial(decline_long_input, limit=6), samples=100)
    assert 0 < report.declined == 100 - report.tested
    assert "changed none" in str(report)


def test_check_supports_output_layouts_and_ancillas():
    def reverse_qubits(program):
        wires = tuple(range(program.num_qubits))[::-1]
        return Program(program.num_qubits, map_qubits(program.operations, wires)), Layout(wires, wires)

    def rewrite_cz_with_ancilla(program, uncompute):
        ancilla, gates = program.num_qubits, []
        for gate in program.operations:
            compute_gate = Operation("ccx", (*gate.qubits, ancilla))
            gates += (
                [compute_gate, Operation("z", [ancilla]), *[compute_gate] * uncompute]
                if gate.name == "cz"
                else [gate]
            )
        return Program(ancilla + 1, gates)

    assert check_transform(reverse_qubits, gates=DEFAULT_RANDOM_GATES, samples=50).changed
    assert check_transform(
        partial(rewrite_cz_with_ancilla, uncompute=True), gates=DEFAULT_RANDOM_GATES, samples=50
    ).changed
    get_failure_report(lambda program: reverse_qubits(program)[0])
    assert get_gate_names(
        get_failure_report(partial(rewrite_cz_with_ancilla, uncompute=False)).counterexample.program
    ) == ["cz"]


class RemoveTGates(TransformationPass):
    def run(self, dag):
        dag.remove_all_ops_named("t")
        return dag


def remove_t_in_place(circuit: QuantumCircuit):
    circuit.data = [instruction for instruction in circuit.data if instruction.name != "t"]
    return circuit


def remove_t_from_dag(dag: DAGCircuit):
    return RemoveTGates().run(dag)


def remove_t_in_cirq(circuit: "cirq.AbstractCircuit"):
    return cirq.Circuit(operation for operation in circuit.all_operations() if operation.gate != cirq.T)


def remove_t_in_pyquil(program: "pyquil.Program"):
    return pyquil.Program([gate for gate in program if (gate.name, gate.modifiers) != ("T", [])])


@pytest.mark.parametrize(
    "transform",
    [
        RemoveTGates,
        RemoveTGates(),
        [RemoveTGates()],
        PassManager(RemoveTGates()),
        remove_t_in_place,
        remove_t_from_dag,
        remove_t_in_cirq,
        pytest.param(remove_t_in_pyquil, marks=pytest.mark.pyquil_in_process),
    ],
)
def test_check_infers_platform_and_reduces_sdk_bugs(transform):
    assert get_failure_report(transform).counterexample.program == Program(1, [Operation("t", [0])])


def remove_idle_qubits(dag: DAGCircuit):
    dag.remove_qubits(*(wire for wire in dag.idle_wires() if wire in dag.qubits))
    return dag


def prepend_ancilla(circuit: QuantumCircuit):
    output = QuantumCircuit(QuantumRegister(1, "ancilla"), *circuit.qregs)
    output.cx(0, 1)
    return output.compose(circuit, circuit.qubits)


def add_first_unused_qubit(program: "pyquil.Program"):
    used_qubits = program.get_qubit_indices()
    return program + quil.CNOT(min(set(range(9)) - used_qubits), min(used_qubits))


ROUTER = generate_preset_pass_manager(
    2, coupling_map=CouplingMap.from_line(5), basis_gates=["u", "cx"], seed_transpiler=1
)


@pytest.mark.parametrize(
    ("transform", "options"),
    [
        (ROUTER, {"qubits": 4}),
        (ROUTER, {"measure": True}),
        (partial(transpile, basis_gates=["u", "cz"]), {"gates": "h,t,cx,measure,reset,barrier"}),
        (lambda circuit: transpile(circuit, basis_gates=["u", "cz"]), {}),
        (passes.ElidePermutations(), {"gates": "h,swap"}),
        (passes.RemoveResetInZeroState(), {"gates": "h,reset", "from_zeros": True}),
        (remove_idle_qubits, {"qubits": 6, "max_gates": 3}),
        (prepend_ancilla, {"gates": DEFAULT_RANDOM_GATES}),
        (cirq.merge_single_qubit_gates_to_phxz, {"measure": True}),
        (cirq.RouteCQC(nx.path_graph(cirq.GridQubit.rect(1, 5))), {"qubits": 4}),
        (cirq.RouteCQC(nx.path_graph(cirq.LineQubit.range(5))), {"qubits": 4}),
        pytest.param(
            add_first_unused_qubit,
            {"gates": DEFAULT_RANDOM_GATES, "qubits": 6, "max_gates": 3},
            marks=pytest.mark.pyquil_in_process,
        ),
        (lambda circuit: circuit.decompose(), {"platform": "Qiskit"}),
    ],
)
def test_correct_native_transforms_pass(transform, options):
    assert check_transform(transform, samples=25, **options).changed


def test_reordered_parallel_gates_count_as_unchanged():
    assert not check_transform(PassManager(passes.Depth()), samples=25).changed


def test_output_angles_accept_numpy_and_reject_strings():
    def make_rz_appender(angle):
        return lambda program: Program(
            program.num_qubits, [*program.operations, Operation("rz", np.arange(1), [angle])]
        )

    assert '"params": [0.5]' in json.dumps(get_failure_report(make_rz_appender(np.float32(0.5))).as_json())
    assert "must be real numbers" in str(get_failure_report(make_rz_appender("pi")))


def test_check_fails_on_undeclared_assumptions():
    assert get_gate_names(
        get_failure_report(passes.RemoveResetInZeroState(), gates="h,reset").counterexample.program
    ) == ["reset"]
    assert "global phase" in str(get_failure_report(cirq.merge_single_qubit_gates_to_phxz, global_phase=True))
    assert get_gate_names(
        get_failure_report(passes.RemoveFinalMeasurements(), measure=True).counterexample.program
    ) == ["measure"]


def accept_two_sdks(circuit: QuantumCircuit | cirq.Circuit):
    return circuit


@pytest.mark.parametrize(
    ("transform", "options", "message"),
    [
        (lambda circuit: circuit.decompose(), {}, "Cannot infer the circuit type"),
        (accept_two_sdks, {}, "matches 2 platforms"),
        (passes.BasicSwap, {}, "Pass an instance"),
        (lambda program, level: program, {}, "cannot be called with a circuit alone"),
        (passes.SetLayout([2, 0, 1]), {}, "changes no circuit"),
        (3, {}, "not a function"),
        (raise_on_cx, {"platform": "qiskt"}, "Did you mean 'qiskit'"),
        (raise_on_cx, {"gates": "h,tgd"}, "Unknown gate 'tgd'"),
        (raise_on_cx, {"gates": ""}, "gates is empty"),
        (raise_on_cx, {"gates": "ccx", "qubits": 2}, "ccx needs 3 qubits"),
        (raise_on_cx, {"qubits": 25}, "from 1 to 24"),
        (raise_on_cx, {"samples": 0}, "at least 1"),
        (raise_on_cx, {"min_gates": 13}, "above max_gates"),
        (raise_on_cx, {"timeout": 0}, "above 0"),
        (lambda program: program, {"workers": 2}, "cannot be pickled"),
    ],
)
def test_check_rejects_invalid_arguments(transform, options, message):
    with pytest.raises(BadInput, match=message):
        check_transform(transform, **options)


def test_exhaustive_rejects_non_enumerable_inputs():
    with pytest.raises(BadInput, match="rz takes an angle"):
        check_exhaustively(raise_on_cx, gates="h,rz")
    with pytest.raises(BadInput, match="The limits are"):
        check_exhaustively(raise_on_cx, max_length=20)
