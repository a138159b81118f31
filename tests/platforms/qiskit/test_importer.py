import pytest

from qcross.program import Formula, Operation, Program, Symbol, evaluate_angle
from qcross.program.codec import from_data
from qcross.runtime.protocol import Request

IMPORTS = "from qiskit.circuit import *\nfrom qiskit.circuit.classical import expr\n"


@pytest.fixture(name="source_importer")
def provide_source_importer(sdk_processes):
    return lambda code: sdk_processes["qiskit"].run(
        Request(IMPORTS + code, "circuit", reset_namespace=True), sdk_processes.timeout_seconds
    )


def test_body_wires_map_to_outer_wires(source_importer):
    reply = source_importer(
        "body = QuantumCircuit(2, 2)\n"
        "with body.if_test((body.clbits[0], 1)):\n"
        "    body.cx(0, 1)\n"
        "circuit = QuantumCircuit(3, 3)\n"
        "circuit.if_test((circuit.clbits[0], 1), body, [2, 0], [2, 1])"
    )
    (inner_branch,) = from_data(reply.value).operations[0].then
    assert (inner_branch.condition.operands[0].bits, inner_branch.then[0].qubits) == ((("c", 2),), (2, 0))


def test_unregistered_wire_order_is_preserved(source_importer):
    code = (
        'circuit = QuantumCircuit([Qubit()], QuantumRegister(2, "w"), ClassicalRegister(1, "m"), [Clbit()])'
    )
    program = from_data(source_importer(code).value)
    assert [register.kind for register in (*program.qubit_registers, *program.registers)] == [
        "loose",
        "plain",
        "plain",
        "loose",
    ]


def test_formula_import_preserves_symbols_and_value(source_importer):
    reply = source_importer(
        'a, b = Parameter("a"), Parameter("a1")\nvalues = {"a": 0.3, "a1": 2.0}\n'
        "circuit = QuantumCircuit(1)\ncircuit.rx(b.sin() / a - 1, 0)"
    )
    program = from_data(reply.value)
    (angle,) = program.operations[0].params
    assert isinstance(angle, Formula)
    assert set(program.symbols) == {Symbol("a", 0.3), Symbol("a1", 2.0)}
    assert evaluate_angle(angle) == pytest.approx(2.0309914)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('circuit.rx(Parameter("unbound"), 0)', "free parameter"),
        ('circuit.append(Gate("opaque", 1, []), [0])', "no definition"),
        ("circuit._append(IfElseOp((Clbit(), 1), QuantumCircuit(1)), circuit.qubits, [])", "does not have"),
    ],
)
def test_invalid_circuit_is_reported(source_importer, statement, message):
    assert message in source_importer(f"circuit = QuantumCircuit(1)\n{statement}").invalid_circuit_message


def test_trace_reports_each_pass(step_runner):
    program = Program(2, (Operation("h", (0,)), Operation("h", (0,)), Operation("cx", (0, 1))))
    passes = step_runner(program, "transpile", level=1, trace=True).call_results[-1].passes
    circuit_sizes = [from_data(circuit).size for _, circuit, _ in passes]
    assert (circuit_sizes[0], circuit_sizes[-1]) == (3, 1)
    assert passes[circuit_sizes.index(1)][0] == "InverseCancellation"
