"""Textbook algorithms on shuffled qubits, with up to four mutations."""

from functools import partial
from math import pi
from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.program import Angle, Operation, Program, Register, Symbol
from qcross.program.editing import measure_all

from ..angles import sample_mixed_angle, sample_short_decimal
from ..gate_lists import build_program, should_use_feature
from . import textbook
from .mutations import mutate_program
from .textbook import Qubits


def _sample_qft(rng: Random, qubits: Qubits) -> list[Operation]:
    inputs = textbook.encode_integer(qubits, rng.getrandbits(len(qubits)))
    return inputs + textbook.build_qft(qubits, inverse=rng.random() < 0.3)


def _sample_grover(rng: Random, qubits: Qubits) -> list[Operation]:
    return textbook.build_grover(qubits[:4], rng.getrandbits(len(qubits[:4])))


def _sample_phase_estimation(rng: Random, qubits: Qubits) -> list[Operation]:
    target, *counting = qubits
    exact_angle = 2 * pi * rng.getrandbits(len(counting)) / 2 ** len(counting)
    angle = rng.choice((exact_angle, sample_short_decimal(rng)))
    return textbook.build_phase_estimation(counting, target, angle)


def _sample_adder(rng: Random, qubits: Qubits) -> list[Operation]:
    inputs = textbook.encode_integer(qubits[1:], rng.getrandbits(len(qubits[1:])))
    if len(qubits) % 2:
        return inputs + textbook.build_ripple_adder(qubits[1::2], qubits[2::2], qubits[0])
    return inputs + textbook.build_fourier_adder(qubits[:4], rng.getrandbits(len(qubits[:4])))


def _sample_qaoa(constraints: ProgramConstraints, rng: Random, qubits: Qubits) -> list[Operation]:
    is_symbolic = should_use_feature(rng, constraints, "symbol", 0.6)

    def sample_angle(name: str) -> Angle:
        value = sample_short_decimal(rng)
        if not is_symbolic:
            return value
        return 2.0 * Symbol(name, value) if "formula" in constraints.features else Symbol(name, value)

    layers = [(sample_angle(f"gamma{i}"), sample_angle(f"beta{i}")) for i in range(rng.randint(1, 2))]
    return textbook.build_qaoa(qubits, rng.getrandbits(15) | 1, layers)


def _sample_teleportation(rng: Random, constraints: ProgramConstraints, qubits: Qubits) -> Program:
    is_keyed = "key" in constraints.features
    registers = tuple(Register(name, 1, "key" if is_keyed else "plain") for name in ("c0", "c1"))
    preparation = Operation("ry", (qubits[0],), (sample_mixed_angle(rng),))
    program = Program(3, (preparation, *textbook.build_teleportation(qubits, *registers)), registers)
    return measure_all(program) if rng.random() < 0.5 else program


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    num_qubits = min(rng.choice((2, 3, 3, 3, 4, 4, 5)), constraints.max_qubits)
    if num_qubits < 2:
        return None
    qubits = rng.sample(range(num_qubits), num_qubits) if rng.random() < 0.5 else range(num_qubits)
    if num_qubits == 3 and "if" in constraints.features and rng.random() < 0.5:
        program = _sample_teleportation(rng, constraints, qubits)
    else:
        sample_qaoa = partial(_sample_qaoa, constraints)
        samplers = (_sample_qft, _sample_grover, _sample_phase_estimation, _sample_adder, sample_qaoa)
        program = build_program(rng, constraints, num_qubits, rng.choice(samplers)(rng, qubits))
    return mutate_program(rng, program, constraints)


GENERATOR = Generator("algorithms", generate_program, weight=0.05)
