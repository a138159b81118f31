import pytest
from support import find_matching_bugs

from qcross.platforms.qiskit import PLATFORM
from qcross.program import Compute, For, If, Modifier, Operation, Program, Read, Register, Symbol


def make_program(*names):
    return Program(2, tuple(Operation(name, (0, 1) if name in ("cx", "swap") else (1,)) for name in names))


REGISTER = Register("c", 2)
REGISTER_READ = Read(REGISTER.bits)


def make_if_node(condition):
    return Program(2, (If(condition, make_program("x").operations),), (REGISTER,))


@pytest.mark.parametrize(
    ("step", "affected_program", "unaffected_program"),
    [
        ("aer-unitary-save_unitary-with-options", make_program("s", "y", "x"), make_program("s", "h", "x")),
        ("aer-unitary-save_unitary-with-options", make_program("x", "s", "x"), make_program("y")),
        ("aer-superop-save_superop-with-options", make_program("t", "z"), make_program("t", "cx")),
        ("aer-unitary-in-chunks", make_program("s", "t"), make_program("s")),
        ("aer-unitary-in-chunks", make_program("z"), make_program("t")),
        ("aer-statevector-in-chunks", make_program("x", "s", "x"), make_program("s", "h", "x")),
        (
            "aer-statevector",
            make_if_node(REGISTER_READ),
            make_if_node(Compute("==", (REGISTER_READ, 2))),
        ),
        (
            "aer-stabilizer",
            make_if_node(Compute("not", (REGISTER_READ,))),
            make_if_node(Read(REGISTER.bits[:1])),
        ),
        ("TwoQubitWeylDecomposition", make_program("h", "swap", "t"), make_program("swap", "cx")),
        (
            "XXDecomposer-closely",
            make_program("h", "cx", "t"),
            Program(2, (Operation("rzz", (0, 1), (1.0,)),)),
        ),
        ("aer-density_matrix-in-chunks", make_program("x", "s"), make_program("x", "h")),
    ],
)
def test_trigger_matches_only_affected_programs(step, affected_program, unaffected_program):
    assert find_matching_bugs(PLATFORM, step, affected_program)
    assert not find_matching_bugs(PLATFORM, step, unaffected_program)


def test_aer_load_errors_differ_by_loop_indices():
    def find_bug(values):
        program = Program(2, (For(body=make_program("x").operations, values=values),))
        return find_bug_for_error("aer-statevector", program, 'Result for experiment "0" could not be found.')

    assert find_bug((2, 2)) != find_bug((2, 3))


def find_bug_for_error(step, program, message):
    return next(iter(find_matching_bugs(PLATFORM, step, program, message)), None)


@pytest.mark.parametrize("exporter", ["qasm2.dumps", "qasm3.dumps"])
def test_exporter_failures_match_one_bug(exporter):
    preparation = Program(1, (Operation("unitary", (0,), data=((0, 1), (1, 0)), style=("preparation",)),))
    error_bug = find_bug_for_error(
        exporter, make_program("x"), "only 0-dimensional arrays can be converted to Python scalars"
    )
    assert error_bug == find_bug_for_error(exporter, preparation, None)
    assert error_bug.startswith(exporter)


def test_annotated_and_controlled_symbols_match_different_bugs():
    def find_bug(name, qubits, **fields):
        program = Program(2, (Operation(name, qubits, (Symbol("theta", 1.0),), **fields),))
        return find_bug_for_error("CommutativeInverseCancellation", program, "unbound parameters {theta}")

    annotated_fields = {"modifiers": (Modifier("inverse"),), "style": ("annotated",)}
    assert find_bug("rx", (0,)) is None
    assert find_bug("rx", (0,), **annotated_fields) == find_bug("ry", (0,), **annotated_fields)
    assert find_bug("rx", (0,), **annotated_fields) not in (None, find_bug("cp", (0, 1)))
