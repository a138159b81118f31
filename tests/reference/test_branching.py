import pytest

from qcross import reference
from qcross.program import (
    For,
    If,
    InvalidProgram,
    Jump,
    Measure,
    Operation,
    Program,
    Read,
    Register,
    Store,
    Switch,
    Symbol,
    While,
)

REGISTER = Register("c", 1)
KEY = Register("k", 2, "key")
X_GATE, H_GATE = Operation("x", [0]), Operation("h", [0])
MEASURE = Measure((0,), REGISTER.bits)


def compute_outcomes(*nodes):
    return reference.distribution(Program(1, nodes, (REGISTER,)), [REGISTER.bits])


def test_distribution_orders_key_digits_by_record():
    measure = Measure((0, 1), KEY.bits)
    program = Program(2, [X_GATE, measure, Operation("cx", [0, 1]), measure], (KEY,))
    assert reference.distribution(program, [KEY.bits]) == {"1011": 1}


def test_switch_prefers_matching_case_to_earlier_default():
    assert compute_outcomes(Switch(Read(REGISTER.bits), (((), ()), ((0,), (X_GATE,)))), MEASURE) == {"1": 1}


def test_continue_applies_to_innermost_loop():
    inner_loop = For((X_GATE, Jump("continue"), X_GATE), (0, 1))
    assert compute_outcomes(For((inner_loop, X_GATE), (0,)), MEASURE) == {"1": 1}


def test_do_while_runs_at_least_once():
    assert compute_outcomes(While((X_GATE,), Read(REGISTER.bits)), MEASURE) == {"0": 1}
    assert compute_outcomes(While((X_GATE,), Read(REGISTER.bits), test_last=True), MEASURE) == {"1": 1}


def test_probabilistic_loop_conserves_probability():
    assert compute_outcomes(While((H_GATE, MEASURE), Read(REGISTER.bits), test_last=True)) == pytest.approx(
        {"0": 1}, abs=1e-12
    )


def test_infinite_loop_is_intractable_in_input_and_difference_in_output():
    finite_program, infinite_program = (
        Program(1, [Store(REGISTER.bits, bit), While((X_GATE,), Read(REGISTER.bits))], (REGISTER,))
        for bit in (0, 1)
    )
    with pytest.raises(reference.Intractable, match="may not terminate"):
        reference.difference(infinite_program, finite_program)
    assert reference.difference(finite_program, infinite_program).distance > 0.01


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (Program(1, [If(Read(KEY.bits), (X_GATE,))], (KEY,)), "k is read before it is measured"),
        (Program(1, [Operation("rx", [0], [1 / Symbol("a", 0.0)])]), "angle of rx has no value"),
        (Program(2, [X_GATE], dimensions=(3, 2)), r"x does not fit wires with \(3,\) levels"),
    ],
)
def test_distribution_raises_invalid_program_on_runtime_error(program, message):
    with pytest.raises(InvalidProgram, match=message):
        reference.distribution(program, [])
