"""Tests that free parameters are checked at several values on every platform."""

import math
from itertools import combinations

import cirq
import pytest
import sympy
from pytket import Circuit
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

from qcross import Operation, Program
from qcross.oracles.parameters import sample_values
from qcross.program import Formula, Symbol
from qcross.testing import BadInput, assert_ancillas_clean, assert_equivalent, probabilities, state, unitary


def build_program(formula):
    def apply_function(name, operand):
        return Formula(name, (operand,))

    return Program(1, [Operation("ry", [0], [formula(apply_function, Symbol("u"), Symbol("v"))])])


def build_qiskit_circuit(formula):
    circuit = QuantumCircuit(1)
    circuit.ry(formula(lambda name, operand: getattr(operand, name)(), Parameter("u"), Parameter("v")), 0)
    return circuit


def evaluate_sympy(formula):
    return formula(lambda name, x: getattr(sympy, name.replace("abs", "Abs"))(x), *sympy.symbols("u v"))


BUILDERS = [
    build_program,
    build_qiskit_circuit,
    lambda formula: cirq.Circuit(cirq.ry(evaluate_sympy(formula)).on(cirq.LineQubit(0))),
    lambda formula: Circuit(1).Ry(evaluate_sympy(formula), 0),
]
parametrize_platforms = pytest.mark.parametrize(
    "build_circuit", BUILDERS, ids=["program", "qiskit", "cirq", "pytket"]
)


@parametrize_platforms
@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (lambda call_function, x, y: x, lambda call_function, x, y: y),
        (lambda call_function, x, y: call_function("abs", x * y), lambda call_function, x, y: x * y),
        (lambda call_function, x, y: call_function("abs", x + 6.3), lambda call_function, x, y: x + 6.3),
        (
            lambda call_function, x, y: call_function("log", x - 20) + call_function("abs", y),
            lambda call_function, x, y: call_function("log", x - 20) + y,
        ),
    ],
)
def test_formulas_that_differ_on_some_values_fail(build_circuit, actual, expected):
    with pytest.raises(AssertionError, match=r"The parameters are u = "):
        assert_equivalent(build_circuit(actual), build_circuit(expected))


@parametrize_platforms
@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (
            lambda call_function, x, y: call_function("log", x) + call_function("log", y),
            lambda call_function, x, y: call_function("log", x * y),
        ),
        (
            lambda call_function, x, y: call_function("log", x - 3) * 2,
            lambda call_function, x, y: call_function("log", (x - 3) * (x - 3)),
        ),
        (
            lambda call_function, x, y: call_function("exp", x) * call_function("exp", y),
            lambda call_function, x, y: call_function("exp", x + y),
        ),
        (lambda call_function, x, y: x * 1e9 + y * 1e9, lambda call_function, x, y: (x + y) * 1e9),
    ],
)
def test_formulas_that_agree_on_their_domain_pass(build_circuit, actual, expected):
    assert_equivalent(build_circuit(actual), build_circuit(expected))


def test_importer_evaluated_formula_is_reimported_per_value():
    assert_equivalent(
        *map(
            build_qiskit_circuit,
            (lambda call_function, x, y: x.arcsin(), lambda call_function, x, y: math.pi / 2 - x.arccos()),
        )
    )
    with pytest.raises(AssertionError):
        assert_equivalent(
            *map(
                build_qiskit_circuit,
                (lambda call_function, x, y: x.arcsin(), lambda call_function, x, y: x.abs().arcsin()),
            )
        )


def test_formula_with_an_empty_domain_is_an_error():
    program = build_program(lambda call_function, x, y: call_function("log", -call_function("abs", x)))
    with pytest.raises(BadInput, match="No tested value of u"):
        assert_equivalent(program, program)


@pytest.mark.parametrize("symbol_count", [1, 2, 5, 40])
def test_values_cover_signs_and_magnitudes(symbol_count):
    names = [f"p{index}" for index in range(symbol_count)]
    samples = list(sample_values(names, lambda _: True))
    for name in names:
        assert (
            min(sample[name] for sample in samples) < -4 * math.pi
            and max(sample[name] for sample in samples) > 4 * math.pi
        )
    for first_name, second_name in combinations(names, 2):
        assert len({(sample[first_name] > 0, sample[second_name] > 0) for sample in samples}) == 4


@pytest.mark.parametrize("get_value", [state, unitary, probabilities])
def test_value_functions_reject_unbound_symbol(get_value):
    with pytest.raises(BadInput, match="parameter u has no value"):
        get_value(build_program(lambda call_function, x, y: x))
    get_value(Program(1, [Operation("ry", [0], [Symbol("u", 0.0)])]))


@parametrize_platforms
def test_ancillas_are_checked_at_several_values(build_circuit):
    with pytest.raises(AssertionError, match="The parameters are u = -"):
        assert_ancillas_clean(build_circuit(lambda call_function, x, y: call_function("abs", x) - x), [0])
