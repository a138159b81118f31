import pickle

import numpy as np
import pytest

pytest.importorskip("pyquil", reason="PyQuil is not installed; it requires Python < 3.13.")

from pyquil import Program
from pyquil.gates import MEASURE, X
from pyquil.pyqvm import PyQVM
from pyquil.quilatom import MemoryReference, Parameter, QubitPlaceholder, substitute, substitute_array
from pyquil.quilbase import Gate
from pyquil.simulation import NumpyWavefunctionSimulator
from pyquil.simulation.tools import program_unitary
from scipy.linalg import block_diag

from bloqs import GATES
from bloqs.ext.pyquil import Gates, decompose, get_custom_get_definitions, get_qiskit_like_output

pytestmark = [
    pytest.mark.pyquil_in_process,
    # PyQuil 4.22 deprecates its only public simulators.
    pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning"),
]


def build_gate(gate, angles):
    return getattr(Gates, gate.class_name)(*angles)


def get_descending_qubits(gate):
    """`program_unitary` takes the highest qubit as the most significant."""
    return range(gate.num_qubits - 1, -1, -1)


def roundtrip_quil(*instructions):
    return Program(Program(*instructions).out())


def get_defgate_matrix(gate, angles):
    (definition,) = roundtrip_quil(get_custom_get_definitions(gate.name)).defined_gates
    bindings = dict(zip(definition.parameters, angles, strict=True))
    return substitute_array(definition.matrix, bindings).astype(complex)


def bind_symbols(program, bindings):
    return Program(
        Gate(gate.name, [substitute(angle, bindings) for angle in gate.params], gate.qubits)
        for gate in program.instructions
    )


def test_defgate_roundtrips_through_quil(gate, angle_sampler, assert_close):
    assert_close(get_defgate_matrix(gate, angle_sampler(gate)), gate.matrix(*angle_sampler(gate)))


def test_decomposition_matches_matrix(gate, angle_sampler, assert_close):
    program = roundtrip_quil(build_gate(gate, angle_sampler(gate)).decomposed(*get_descending_qubits(gate)))
    assert not any(instruction.modifiers for instruction in program.instructions)
    assert_close(program_unitary(program, gate.num_qubits), gate.matrix(*angle_sampler(gate)))


@pytest.mark.parametrize("inverted", [False, True])
def test_decomposition_runs_on_numpy_simulator(gate, inverted, angle_sampler, assert_close):
    call, matrix = (
        build_gate(gate, angle_sampler(gate))(*range(gate.num_qubits)),
        gate.matrix(*angle_sampler(gate)),
    )
    if inverted:
        call, matrix = call.dagger(), matrix.conj().T
    state = np.exp(1j * np.arange(len(matrix)) ** 2)
    simulator = NumpyWavefunctionSimulator(gate.num_qubits)
    simulator.wf = state.reshape(simulator.wf.shape)
    simulator.do_program(decompose(roundtrip_quil(get_custom_get_definitions(gate.name), call)))
    assert_close(simulator.wf.ravel(), matrix @ state)


@pytest.mark.parametrize("name", [name for name, gate in GATES.items() if not gate.params])
def test_fixed_definitions_run_on_pyqvm(name, assert_close):
    gate = GATES[name]
    state = np.exp(1j * np.arange(2**gate.num_qubits) ** 2)
    qvm = PyQVM(gate.num_qubits)
    qvm.wf_simulator.wf = state.reshape(qvm.wf_simulator.wf.shape)
    call = build_gate(gate, []).defined(*range(gate.num_qubits))
    qvm.execute_once(Program(get_custom_get_definitions(name), call))
    assert_close(qvm.wf_simulator.wf.ravel().astype(complex), gate.matrix() @ state)


def test_controlled_gate_matches_matrix(gate, angle_sampler, assert_close):
    matrix = gate.matrix(*angle_sampler(gate))
    call = build_gate(gate, angle_sampler(gate))(*get_descending_qubits(gate)).controlled(gate.num_qubits)
    unitary = program_unitary(decompose(roundtrip_quil(call)), gate.num_qubits + 1)
    assert_close(unitary, block_diag(np.eye(len(matrix)), matrix))


def test_decompose_handles_stacked_modifiers(assert_close):
    call = Gates.U2Gate(1, 2)(0).dagger().controlled(1).dagger().controlled(2).dagger()
    expected = block_diag(np.eye(6), GATES["u2"].matrix(1, 2).conj().T)
    assert_close(program_unitary(decompose(Program(call)), 3), expected)


@pytest.mark.parametrize("symbol", [Parameter, MemoryReference])
def test_symbolic_angles_match_matrix(parametric_gate, symbol, angle_sampler, assert_close):
    gate, values = parametric_gate, angle_sampler(parametric_gate)
    symbols = [symbol(name) for name in gate.params]
    # A sum detects parentheses that are lost in the text round trip.
    bindings = {symbol: value - 1 for symbol, value in zip(symbols, values, strict=True)}
    program = roundtrip_quil(
        build_gate(gate, [symbol + 1 for symbol in symbols])(*get_descending_qubits(gate))
    )
    bound = decompose(bind_symbols(program, bindings))
    assert_close(program_unitary(bound, gate.num_qubits), gate.matrix(*values))
    if gate.name == "rv":
        with pytest.raises(ValueError, match="Bind the angles first"):
            decompose(program)
    else:
        inverse = bind_symbols(roundtrip_quil(decompose(program.dagger())), bindings)
        assert_close(program_unitary(inverse, gate.num_qubits), gate.matrix(*values).conj().T)


@pytest.mark.parametrize("vector", [(0, 0, 0), (0, 0, -2), (-1, 0, 0), (1e-200, 0, 0), (1e-9, 0, 0)])
def test_rv_matches_matrix_on_axes_and_at_zero(vector, assert_close):
    expected = GATES["rv"].matrix(*vector)
    assert_close(get_defgate_matrix(GATES["rv"], vector), expected)
    assert_close(program_unitary(Program(Gates.RVGate(*vector).decomposed(0)), 1), expected)


def test_standard_gates_need_no_definition():
    calls = Gates.CXGate(0, 1), Gates.CHGate(0, 1), Gates.CHGate()(1, 0), Gates.RYYGate(0.3)(2, 0)
    assert [call.out() for call in calls] == ["CNOT 0 1", "CHGate 0 1", "CHGate 1 0", "RYYGate(0.3) 2 0"]


def test_definitions_deduplicate_aliases():
    program = Program() + get_custom_get_definitions("RYYGate", "ch", "RYY", "ryy")
    assert sorted(definition.name for definition in program.defined_gates) == ["CHGate", "RYYGate"]
    assert len(get_custom_get_definitions("RYY", "ryy")) == 1


def test_gates_round_trip_through_pickle():
    assert pickle.loads(pickle.dumps(Gates.CRXGate(0.5)))(0, 1).out() == "CRXGate(0.5) 0 1"


def test_gates_accept_placeholders():
    program = decompose(Program(Gates.DCXGate(QubitPlaceholder(), QubitPlaceholder())))
    program.resolve_placeholders()
    assert program.out() == "CNOT 0 1\nCNOT 1 0\n"


def test_decompose_preserves_other_instructions():
    prefix_text = (
        "DECLARE ro BIT[1]\nDEFGATE MINE AS MATRIX:\n    0, 1\n    1, 0\n\nLABEL @top\nDAGGER MINE 0\n"
    )
    suffix_text = "FORKED DAGGER RX(1, 2) 0 1\nMEASURE 0 ro[0]\nJUMP-WHEN @top ro[0]\n"
    program = Program(prefix_text, get_custom_get_definitions("dcx"), Gates.DCXGate(0, 1), suffix_text)
    original_text = program.wrap_in_numshots_loop(7).out()
    rewritten_program = decompose(program)
    assert rewritten_program.out() == Program(prefix_text, "CNOT 0 1\nCNOT 1 0", suffix_text).out()
    assert rewritten_program.num_shots == 7
    assert program.out() == original_text


def test_decompose_keeps_definitions_that_a_defcircuit_may_call():
    program = Program(get_custom_get_definitions("dcx"), "DEFCIRCUIT PAIR a b:\n    DCXGate a b\n\nPAIR 0 1")
    assert decompose(program).out() == program.out()


@pytest.mark.parametrize(
    ("invalid_call", "error", "message"),
    [
        (lambda: get_custom_get_definitions("RQQ"), ValueError, "unknown gate 'RQQ'; the gates are I, H"),
        (lambda: Gates.UGate(1), ValueError, "U takes 3 angles"),
        (lambda: Gates.RXGate("1"), TypeError, "numbers or symbols"),
        (lambda: Gates.RYYGate(1)(0), ValueError, "RYY acts on 2 qubits, but got 1"),
        (lambda: Gates.CHGate(0, 0), ValueError, "distinct qubits"),
        (lambda: Gates.HGate(0.5), TypeError, "H acts on qubits or indices"),
        (lambda: decompose(Program(Gates.RYYGate(1)(0, 1).forked(2, [2]))), ValueError, "must be DAGGER or"),
        (lambda: get_qiskit_like_output([0, 1]), ValueError, "must have shape"),
        (lambda: get_qiskit_like_output([[0, 2]]), ValueError, "only 0 and 1, but got 2"),
    ],
)
def test_invalid_arguments_raise(invalid_call, error, message):
    with pytest.raises(error, match=message):
        invalid_call()


def test_counts_are_read_from_array():
    assert get_qiskit_like_output(np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0]])) == {"001": 2, "011": 1}


def test_counts_are_read_from_execution_result():
    program = Program()
    readout = program.declare("ro", "BIT", 2)
    program.inst(X(0), MEASURE(0, readout[0]), MEASURE(1, readout[1])).wrap_in_numshots_loop(3)
    result = PyQVM(2).run(program)
    assert get_qiskit_like_output(result) == {"01": 3}
    with pytest.raises(ValueError, match="no register 'out'"):
        get_qiskit_like_output(result, register="out")
