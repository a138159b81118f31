"""The API checks pass on correct objects and fail on deliberately faulty ones."""

import numpy as np
import pytest

pytest.importorskip("pytket")

import sympy
from pytket.architecture import Architecture
from pytket.circuit import CircBox, Circuit, Op, OpType, ProjectorAssertionBox, QControlBox
from pytket.passes import CustomPass, DefaultMappingPass, KAKDecomposition, RemoveBarriers, SynthesiseTket
from pytket.transform import Transform

from qcross.platforms.pytket.runtime.api import gate_checks, pass_checks, state_checks
from qcross.platforms.pytket.runtime.api.signatures import get_return_type, list_overloads
from qcross.platforms.pytket.runtime.api.simulation import compute_distribution
from qcross.runtime.api import runner
from qcross.runtime.api.inventory import Entry


def make_body():
    return Circuit(2).Rx(0.3, 0).CX(0, 1).T(1)


def make_dynamic_circuit():
    return Circuit(2, 2).H(0).Measure(0, 0).X(1, condition_bits=[0], condition_value=1).Measure(1, 1)


def make_filter_pass(op_type):
    def remove_gates(circuit):
        output = Circuit(circuit.n_qubits, circuit.n_bits)
        for command in circuit.get_commands():
            if command.op.type != op_type:
                output.add_gate(command.op, command.args)
        return output

    return CustomPass(remove_gates)


class SelfInverseBox(CircBox):
    dagger = property(lambda self: self)


class IdentityMatrixBox(CircBox):
    def get_unitary(self):
        return np.eye(4)


def test_reversal_check_blames_the_operand():
    gate_checks.check_reversal([CircBox(make_body())], "dagger")
    operand = SelfInverseBox(make_body())
    with pytest.raises(AssertionError, match=r"^SelfInverseBox\.dagger"):
        gate_checks.check_reversal([operand, QControlBox(operand)], "dagger")


def test_decomposition_check_blames_the_minority_view():
    gate_checks.check_box_decomposition([CircBox(make_body())], make_body().get_unitary())
    with pytest.raises(AssertionError, match=r"^IdentityMatrixBox\.get_unitary: "):
        gate_checks.check_box_decomposition([IdentityMatrixBox(make_body())])
    with pytest.raises(AssertionError, match="documented matrix"):
        gate_checks.check_box_decomposition([CircBox(make_body())], np.eye(4))


def test_substitution_check_detects_a_different_symbolic_gate():
    assert gate_checks.check_substitution(lambda a, b: [Op.create(OpType.Rx, a * b)], (0.3, 0.5)) is None
    with pytest.raises(AssertionError, match=r"^Rx\.symbol_substitution"):
        gate_checks.check_substitution(
            lambda a, b: [Op.create(OpType.Rx, a if isinstance(a, sympy.Symbol) else b)], (0.3, 0.5)
        )


def test_clifford_check_detects_a_false_claim():
    class CliffordClaimBox(CircBox):
        def is_clifford(self):
            return True

    assert gate_checks.check_clifford_test(CliffordClaimBox(Circuit(2).H(0).CY(0, 1).S(1))) is None
    with pytest.raises(AssertionError, match="non-Clifford"):
        gate_checks.check_clifford_test(CliffordClaimBox(make_body()))


def test_equivalence_check_follows_the_qubit_maps():
    compiler = DefaultMappingPass(Architecture([(0, 1), (1, 2), (2, 3)]))
    circuit = Circuit(3).Rx(0.3, 0).CX(0, 1).CX(1, 2).CX(2, 0)
    assert pass_checks.check_equivalence("Mapping", compiler, circuit, 1e-9) is None


def test_equivalence_check_detects_a_dropped_gate_and_phase():
    with pytest.raises(AssertionError, match=r"^Filter: "):
        pass_checks.check_equivalence("Filter", make_filter_pass(OpType.T), make_body(), 1e-5)
    with pytest.raises(AssertionError, match=r"^The phase of Filter: "):
        pass_checks.check_equivalence("Filter", make_filter_pass(OpType.H), make_body().add_phase(0.5), 1e-5)


def test_distribution_check_detects_a_dropped_conditional():
    circuit = make_dynamic_circuit()
    assert np.allclose(compute_distribution(circuit, circuit.bits), np.eye(2) / 2)
    assert pass_checks.check_distribution("SynthesiseTket", SynthesiseTket(), circuit) is None
    with pytest.raises(AssertionError, match=r"^Filter: "):
        pass_checks.check_distribution("Filter", make_filter_pass(OpType.Conditional), circuit)


def test_modification_flag_check_detects_an_unreported_change():
    assert pass_checks.check_modification_flag("RemoveBarriers", RemoveBarriers(), make_body()) is None

    class SilentTransform(Transform):
        def apply(self, circuit):
            circuit.X(0)
            return False

    with pytest.raises(AssertionError, match="returns False"):
        pass_checks.check_modification_flag("Silent", SilentTransform(bool), make_body())


def test_reuse_check_detects_retained_state():
    def make_stateful_pass():
        inputs = []
        return CustomPass(lambda circuit: inputs.append(circuit) or circuit.copy().add_phase(len(inputs) > 1))

    assert pass_checks.check_reuse("SynthesiseTket", SynthesiseTket, make_body(), Circuit(1)) is None
    with pytest.raises(AssertionError, match=r"^A reused Stateful"):
        pass_checks.check_reuse("Stateful", make_stateful_pass, make_body(), Circuit(1))


def test_assertion_check_detects_another_subspace():
    projector = np.diag([1, 0])
    state_checks.check_assertion(Circuit(1).Rx(0.3, 0), ProjectorAssertionBox(projector), projector)
    with pytest.raises(AssertionError, match="wrong probability"):
        state_checks.check_assertion(Circuit(1).Rx(0.3, 0), ProjectorAssertionBox(projector), np.diag([0, 1]))


def test_native_signatures_have_overloads_and_defaults():
    first, second = list_overloads(Entry("pytket.passes.KAKDecomposition", "pass", KAKDecomposition))
    assert {item.name: item.default for item in first.parameters} == {
        "target_2qb_gate": OpType.CX,
        "cx_fidelity": 1.0,
        "allow_swaps": True,
    }
    assert [(item.name, item.is_required) for item in second.parameters] == [("cx_fidelity", True)]
    assert get_return_type(KAKDecomposition) == "BasePass"


def call_native_constructor():
    ProjectorAssertionBox(np.eye(2) / 3)


def call_numpy():
    np.zeros(3).reshape(2)


def raise_native_fault():
    raise IndexError("map::at")


@pytest.mark.parametrize(
    ("function", "status"),
    [("call_native_constructor", "skip"), ("call_numpy", "harness error"), ("raise_native_fault", "crash")],
)
def test_frameless_exceptions_are_classified(function, status):
    assert runner.run_check(__name__, f"{function}()", ["pytket"]).status == status
