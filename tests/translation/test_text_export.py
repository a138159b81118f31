from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest
from qiskit import qasm2, qasm3
from random_programs import BIT_CONSTRAINTS, generate_programs

from bloqs import GATES
from qcross import reference
from qcross.errors import BadInput
from qcross.formats import READERS, read_qasm3
from qcross.lowering.synthesis import synthesize_state, synthesize_unitary
from qcross.program import INVERSE, Operation, Program, Symbol, make_control
from qcross.program.gates import GATE_DEFINITIONS
from qcross.testing import assert_equivalent
from qcross.translation.files import CircuitSource
from qcross.translation.text_export import FORMATS, export_source


def export_program(program, format_name, values=None, **fields):
    return export_source(CircuitSource(Path("a.py"), program, **fields), format_name, values or {})[0]


@pytest.mark.parametrize("qubit_count", [1, 2, 3, 4])
def test_synthesis_is_exact(qubit_count):
    rng, shape, qubits = Random(0), (2,) * qubit_count, range(qubit_count)
    for _ in range(4):
        matrix = np.reshape(GATE_DEFINITIONS["unitary"].sample_data(rng, shape), (1 << qubit_count, -1))
        assert np.allclose(
            reference.unitary(Program(qubit_count, synthesize_unitary(matrix, qubits))), matrix
        )
        state = reference.state(Program(qubit_count, synthesize_state(matrix[:, 0], qubits)))
        assert np.allclose(state.ravel(), matrix[:, 0])


@pytest.mark.parametrize("format_name", FORMATS)
def test_each_gate_round_trips_with_modifiers(format_name):
    rng = Random(0)
    for gate in GATES.values():
        is_symbolic = format_name != "qasm2" and gate.name != "rv"
        angles = [Symbol(name) if is_symbolic else rng.uniform(-3, 3) for name in gate.params]
        values = {name: rng.uniform(-3, 3) for name in gate.params if is_symbolic}
        for modifiers in ((), (make_control(0), INVERSE)):
            qubit_count = gate.num_qubits + bool(modifiers)
            text = export_program(
                Program(qubit_count, [Operation(gate.name, range(qubit_count), angles, modifiers)]),
                format_name,
            )
            expected_gate = Operation(gate.name, range(qubit_count), [*values.values()] or angles, modifiers)
            actual = READERS[format_name](text, values)
            assert reference.difference(Program(qubit_count, [expected_gate]), actual).distance < 1e-9, (
                gate.name
            )


def test_many_controls_need_polynomially_many_gates():
    def make_program(qubit_count):
        return Program(
            qubit_count, [Operation("x", range(qubit_count), (), (make_control(*[1] * (qubit_count - 1)),))]
        )

    assert_equivalent(READERS["qasm2"](export_program(make_program(10), "qasm2")), make_program(10))
    assert export_program(make_program(30), "qasm2").count("\n") < 5000


@pytest.mark.parametrize("format_name", FORMATS)
def test_random_programs_keep_their_distribution_or_are_refused(format_name):
    outcomes = Counter()
    for program in generate_programs("swarm", BIT_CONSTRAINTS, 60):
        if {"variable", "loose-bit"} & program.features or not program.bits or program.size > 60:
            continue
        values = {symbol.name: symbol.value for symbol in program.symbols}
        try:
            actual = READERS[format_name](export_program(program, format_name, values))
        except BadInput as error:
            assert "cannot express" in str(error)
            outcomes["refused"] += 1
            continue
        if set(actual.bits) == set(program.bits):
            difference = reference.difference(
                program, actual, reference.Preserves.DISTRIBUTION, from_zeros=True
            )
            assert difference.distance < 1e-8, program
            outcomes["compared"] += 1
    assert outcomes["compared"] > max(15, outcomes["refused"])


@pytest.mark.parametrize(
    ("format_names", "statements"),
    [
        ("qasm2 qasm3 quil", "if (c[0] ^ c[1]) { x q[2]; } else { ry(1) q[2]; }"),
        ("qasm2 qasm3 quil", "if (c > 1) { x q[2]; }"),
        ("qasm3 quil", "if (c == 1 || d[0]) { x q[2]; } d[0] = c[0] & c[1];"),
        ("qasm3 quil", "switch (int(c)) { case 1, 3 { x q[2]; } default { h q[2]; } }"),
        ("qasm3 quil", "while (c[0]) { h q[0]; c[0] = measure q[0]; t q[2]; }"),
    ],
)
def test_control_flow_is_lowered(format_names, statements):
    header = 'include "stdgates.inc"; qubit[3] q; bit[2] c; bit[1] d; h q; d[0] = measure q[2]; c = measure q[0:1];'
    program = read_qasm3(header + statements)
    for format_name in format_names.split():
        assert_equivalent(READERS[format_name](export_program(program, format_name)), program)


def test_qiskit_loads_openqasm_with_invalid_names_replaced():
    source = read_qasm3(
        'include "stdgates.inc"; qubit[3] Größe; bit[3] u0; ctrl @ sx Größe[0], Größe[2]; '
        "swap Größe[0], Größe[1]; u0 = measure Größe;"
    )
    assert_equivalent(qasm2.loads(export_program(source, "qasm2"), strict=True), source)
    assert_equivalent(qasm3.loads(export_program(source, "qasm3")), source)


def test_symbols_are_inputs_unless_they_have_one_value():
    def make_program(*value):
        return Program(1, [Operation("rx", (0,), (Symbol("θ", *value),))])

    assert "input float[64] theta;" in export_program(make_program(), "qasm3")
    assert "rx(0.5)" in export_program(make_program(), "qasm2", {"θ": 0.5})
    assert "rx(0.25)" in export_program(make_program(0.25), "qasm3", value_sets=({"θ": 0.25},))
    assert "rx(theta)" in export_program(
        make_program(1.0), "qasm3", runs=(make_program(1.0), make_program(2.0))
    )
    with pytest.raises(BadInput, match="cannot express the symbols θ; use --bind"):
        export_program(make_program(), "qasm2")
    with pytest.raises(BadInput, match="rv with a symbolic angle"):
        export_program(Program(1, [Operation("rv", (0,), (Symbol("a"), 1.0, 1.0))]), "quil")
