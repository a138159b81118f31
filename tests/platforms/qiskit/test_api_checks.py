"""Each API check passes on a correct object and fails on one with a planted fault."""

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Gate
from qiskit.circuit.library import (
    CXGate,
    HalfAdderGate,
    PauliEvolutionGate,
    PermutationGate,
    RYGate,
    XGate,
)
from qiskit.quantum_info import Operator, SparsePauliOp
from qiskit.synthesis import LieTrotter, SuzukiTrotter
from qiskit.transpiler import CouplingMap, InstructionProperties, Target, TransformationPass
from qiskit.transpiler.passes import (
    ASAPScheduleAnalysis,
    BasicSwap,
    InverseCancellation,
    PadDelay,
    RemoveBarriers,
)

from qcross.platforms.qiskit.runtime.api import (
    formula_checks,
    gate_checks,
    matrix_checks,
    method_checks,
    pass_checks,
    serialization_checks,
    template_checks,
    value_checks,
)
from qcross.platforms.qiskit.runtime.api.semantics import simulate_outcomes

TOLERANCE = 1e-6


class FaultyGate(Gate):
    """RY(0.4), of which the method named `fault` uses another angle."""

    def __init__(self, fault):
        super().__init__("faulty", 1, [])
        self.fault = fault

    def make_rotation(self, method):
        return RYGate(0.5 if method == self.fault else 0.4)

    def __array__(self, dtype=None, copy=None):
        return RYGate(0.4).to_matrix()

    def _define(self):
        self.definition = QuantumCircuit(1).compose(self.make_rotation("_define"))

    def inverse(self, annotated=False):
        return self.make_rotation("inverse").inverse()

    def power(self, exponent, annotated=False):
        return self.make_rotation("power").power(exponent)

    def control(self, *arguments, **options):
        return self.make_rotation("control").control(*arguments, **options)


class DropLastOperation(TransformationPass):
    def run(self, dag):
        dag.remove_op_node(dag.op_nodes()[-1])
        return dag


class DropAfterFirstRun(DropLastOperation):
    has_run = False

    def run(self, dag):
        had_run, self.has_run = self.has_run, True
        return super().run(dag) if had_run else dag


class ShortPadDelay(PadDelay):
    def _pad(self, dag, qubit, t_start, t_end, next_node, prev_node):
        super()._pad(dag, qubit, t_start, t_end - 1, next_node, prev_node)


def make_circuit():
    circuit = QuantumCircuit(3)
    circuit.x(0)
    circuit.cx(0, 2)
    return circuit


@pytest.mark.parametrize(
    ("method", "check"),
    [
        ("_define", lambda gate: gate_checks.check_decompositions(gate, TOLERANCE)),
        ("inverse", lambda gate: gate_checks.check_inverse(gate, False, TOLERANCE)),
        ("power", lambda gate: gate_checks.check_power(gate, -0.5, False, TOLERANCE)),
        (
            "control",
            lambda gate: gate_checks.check_control(gate, TOLERANCE, 2, ctrl_state="01", annotated=False),
        ),
    ],
)
def test_gate_check_names_faulty_method(method, check):
    assert check(FaultyGate(None)) is None
    with pytest.raises(AssertionError, match=f"FaultyGate.{method}"):
        check(FaultyGate(method))


def test_wrapper_check_skips_inconsistent_operand():
    assert "inconsistent" in gate_checks.check_inverse(FaultyGate("_define"), False, TOLERANCE)


def test_equality_check_detects_ignored_attribute():
    class AlwaysEqual(RYGate):
        def __eq__(self, other):
            return True

    assert gate_checks.check_equality(RYGate(0.1), RYGate(0.2)) is None
    with pytest.raises(AssertionError, match=r"AlwaysEqual\.__eq__"):
        gate_checks.check_equality(AlwaysEqual(0.1), AlwaysEqual(0.2))


def test_formula_checks_detect_wrong_operation():
    assert formula_checks.check_adder("adder", lambda: HalfAdderGate(1), 1, "half") is None
    with pytest.raises(AssertionError, match="adder"):
        formula_checks.check_adder("adder", lambda: HalfAdderGate(1), 1, "fixed")
    matrix = np.eye(3)[[1, 2, 0]]
    assert matrix_checks.check_linear("permutation", lambda: PermutationGate([1, 2, 0]), matrix) is None
    with pytest.raises(AssertionError, match="permutation"):
        matrix_checks.check_linear("permutation", lambda: PermutationGate([2, 0, 1]), matrix)


def test_product_formula_check_detects_wrong_order():
    operator, groups = SparsePauliOp(["X", "Z"]), [[("X", 1)], [("Z", 1)]]
    template_checks.check_product_formula(
        "formula", PauliEvolutionGate(operator, synthesis=SuzukiTrotter(4)), groups, 4, 1
    )
    with pytest.raises(AssertionError, match="formula"):
        template_checks.check_product_formula(
            "formula", PauliEvolutionGate(operator, synthesis=LieTrotter()), groups, 2, 1
        )


def test_mutation_check_detects_modified_list():
    template_checks.check_arguments_unchanged("call", lambda items: sorted(items), {"items": [2, 1]})
    with pytest.raises(AssertionError, match="modifies its argument items"):
        template_checks.check_arguments_unchanged("call", lambda items: items.sort(), {"items": [2, 1]})


@pytest.mark.parametrize("preserved", ["matrix", "state"])
def test_pass_check_detects_dropped_gate(preserved):
    pass_checks.check_pass("pass", [InverseCancellation([XGate()])], make_circuit(), preserved, TOLERANCE)
    with pytest.raises(AssertionError, match="pass: changes"):
        pass_checks.check_pass("pass", [DropLastOperation()], make_circuit(), preserved, TOLERANCE)


def test_reuse_check_detects_stale_state():
    arguments = (lambda subject: [subject], make_circuit(), make_circuit(), False)
    assert pass_checks.check_reuse("pass", RemoveBarriers, *arguments) is None
    with pytest.raises(AssertionError, match="depends on an earlier run"):
        pass_checks.check_reuse("pass", DropAfterFirstRun, *arguments)


def test_routing_check_detects_uncoupled_gate():
    edges = [(0, 1), (1, 2)]
    pass_checks.check_routing(
        "router", [BasicSwap(CouplingMap(edges))], QuantumCircuit(3).compose(CXGate(), [1, 0]), edges
    )
    with pytest.raises(AssertionError, match="uncoupled"):
        pass_checks.check_routing("router", [], make_circuit(), edges)


def test_scheduling_check_detects_gap():
    target = Target.from_configuration(["delay"], num_qubits=3, dt=1e-9)
    target.add_instruction(XGate(), {(0,): InstructionProperties(32e-9)})
    target.add_instruction(CXGate(), {(0, 2): InstructionProperties(64e-9)})
    scheduler = ASAPScheduleAnalysis(target=target)
    pass_checks.check_scheduling([scheduler, PadDelay(target=target)], make_circuit(), target)
    with pytest.raises(AssertionError, match="ShortPadDelay: leaves a gap"):
        pass_checks.check_scheduling([scheduler, ShortPadDelay(target=target)], make_circuit(), target)


def test_edit_check_detects_shared_state():
    circuit, edits = make_circuit(), [lambda duplicate: duplicate.h(0)]
    method_checks.check_edits("copy", circuit, circuit.copy(), edits)
    with pytest.raises(AssertionError, match="shares state"):
        method_checks.check_edits("copy", circuit, circuit, edits)


def test_round_trip_check_detects_changed_text():
    arguments = (qasm2.loads, make_circuit(), True)
    serialization_checks.check_text_round_trip("format", qasm2.dumps, *arguments)
    with pytest.raises(AssertionError, match="format"):
        serialization_checks.check_text_round_trip(
            "format", lambda circuit: qasm2.dumps(circuit).replace("cx", "cz"), *arguments
        )


def test_value_check_detects_wrong_matrix():
    value_checks.check_value("value", XGate, Operator.from_label("X"), TOLERANCE)
    with pytest.raises(AssertionError, match="value"):
        value_checks.check_value("value", XGate, Operator.from_label("Y"), TOLERANCE)


def test_simulate_outcomes_follows_break():
    circuit = QuantumCircuit(2, 1)
    circuit.h(0)
    circuit.measure(0, 0)
    with circuit.for_loop(range(3)):
        with circuit.if_test((0, 1)):
            circuit.break_loop()
        circuit.x(1)
    expected = [np.diag([0, 0, 0.5, 0]), np.diag([0, 0.5, 0, 0])]
    np.testing.assert_allclose(simulate_outcomes(circuit), expected, atol=1e-12)
