"""Tests that translation preserves the distribution, in the reference simulator and in each SDK's counts."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
from random_programs import generate_programs

from qcross import reference
from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.errors import BadInput
from qcross.formats import read_qasm3
from qcross.lowering.decompositions import DECOMPOSITIONS
from qcross.oracles.statistics import compute_fit_p_value
from qcross.program import Operation, Program
from qcross.program.gates import GATE_DEFINITIONS
from qcross.reference import Intractable
from qcross.runtime.protocol import Request
from qcross.translation.files import CircuitSource
from qcross.translation.gates import GateRewriter
from qcross.translation.translator import translate_source

PLATFORMS = plugins.load_platforms()
ALL_DECOMPOSITIONS = {
    **DECOMPOSITIONS,
    **{
        name: decompose
        for platform in PLATFORMS.values()
        for name, decompose in platform.translation.decompositions.items()
    },
}


def translate_program(program, target, **values):
    if isinstance(program, str):
        program = read_qasm3(f'include "stdgates.inc"; {program}')
    return translate_source(CircuitSource(Path("input.qasm"), program), PLATFORMS[target], values)


def sample_counts(translation, sdk_processes, shots=64):
    code = translation.render_script(shots, seed=1) + "result = counts"
    reply = sdk_processes[translation.platform.name].run(
        Request(code, "result", reset_namespace=True), sdk_processes.timeout_seconds
    )
    assert not reply.error, f"{reply['error']}\n{code}"
    assert sum(reply.value.values()) == shots
    return reply.value


def compute_distribution(readout):
    bits = [digit for digit in readout.digits if not isinstance(digit, int)]
    distribution = Counter()
    for outcome, probability in reference.distribution(readout.program, [[bit] for bit in bits]).items():
        values = dict(zip(bits, outcome, strict=True))
        distribution["".join(str(values.get(digit, digit)) for digit in readout.digits[::-1])] += probability
    return distribution


@cache
def generate_cases(platform, program_count):
    """Return random programs that `platform` supports, each with its expected distribution."""
    constraints = get_platform_constraints(PLATFORMS[platform])
    constraints = replace(constraints, max_qubits=4, required_features=frozenset({"measure"}), styles={})
    excluded_features = {feature for feature in constraints.features if feature.startswith("style:")} | {
        "qudit",
        "gate:prepare",
    }
    cases = []
    for program in generate_programs(
        "swarm", constraints.exclude_features(frozenset(excluded_features)), program_count
    ):
        registers = [register for register in program.registers if register.kind != "variable"]
        if "key" in program.features:
            if "while" in program.features:  # Its counts include only the last iteration.
                continue
            registers.sort(key=lambda register: register.name)
        try:
            distribution = reference.distribution(program, [register.bits for register in registers])
        except Intractable:
            continue
        if sum(distribution.values()) > 1 - 1e-9 and not (
            "key" in program.features and "odd-name" in program.features
        ):
            cases.append(
                (program, {outcome[::-1]: probability for outcome, probability in distribution.items()})
            )
    return cases


def generate_translations(source, target, program_count):
    for program, expected in generate_cases(source, program_count):
        try:
            translation = translate_program(program, target)
        except BadInput:
            continue
        if not any("measures nothing" in note for note in translation.notes):
            yield translation, expected


@pytest.mark.parametrize("target", PLATFORMS)
@pytest.mark.parametrize("source", PLATFORMS)
def test_translation_preserves_distribution(source, target, sdk_processes):
    cases = list(generate_translations(source, target, 60))
    assert len(cases) >= 20
    for translation, expected in cases:
        actual = compute_distribution(translation.readout)
        assert sum(abs(actual[key] - expected.get(key, 0)) for key in {*actual, *expected}) < 1e-8
    for translation, expected in cases[:8]:
        assert compute_fit_p_value(sample_counts(translation, sdk_processes), expected) > 1e-6, (
            translation.render_script(64)
        )


@pytest.mark.parametrize("name", sorted(set(ALL_DECOMPOSITIONS) - {"initialize"}))
def test_decomposition_preserves_unitary(name):
    definition, rng = GATE_DEFINITIONS[name], Random(name)
    qubit_count = definition.num_qubits or 3
    common_features = PLATFORMS["qiskit"].capabilities - {
        f"gate:{gate_name}" for gate_name in ALL_DECOMPOSITIONS
    }
    for _ in range(6):
        gate_data = definition.sample_data(rng, (2,) * qubit_count) if definition.sample_data else ()
        angles = [rng.uniform(-3, 3) for _ in range(definition.num_params)]
        program = Program(
            qubit_count,
            [Operation(name, rng.sample(range(qubit_count), qubit_count), angles, data=gate_data)],
        )
        rewritten_program = GateRewriter(common_features, pytest.fail).rewrite_program(program)
        assert f"gate:{name}" not in rewritten_program.features
        assert np.allclose(reference.unitary(rewritten_program), reference.unitary(program))


DETERMINISTIC_CASES = {
    "no measurement": ("qubit[3] q; bit[2] unused; x q[0];", "001"),
    "several registers": (
        "qubit[2] q; bit[2] a; bit b; x q[1]; a[0] = measure q[1]; b = measure q[0];",
        "001",
    ),
    "reserved and non-ASCII names": (
        "input float θ; input float lambda; input float X; qubit[2] circuit; bit[1] H; bit[1] np;"
        "rx(pi + θ + lambda + X) circuit[0]; H[0] = measure circuit[0]; np[0] = measure circuit[1];",
        "01",
    ),
    "a condition on a wide register": (
        "qubit[2] q; bit[12] c; x q[0]; c[11] = measure q[0]; if (c == 2048) x q[1]; c[0] = measure q[1];",
        "100000000001",
    ),
    "a conditional measurement": (
        "qubit[2] q; bit[3] c; x q; c[0] = measure q[0]; c[2] = measure q[0]; reset q[0];"
        "if (c[0]) c[1] = measure q[1]; else c[2] = measure q[0];",
        "111",
    ),
    "repeat until success": (
        "qubit q; bit[2] c; h q; c[0] = measure q; while (!c[0]) { h q; c[0] = measure q; }",
        "01",
    ),
    "an idle qubit and a branch": (
        "qubit a; qubit b; qubit[2] q; bit[2] c; x a; c[0] = measure a; ch q[1], a; c[1] = measure q[1];"
        "if (c[0]) cx q[1], b;",
        "01",
    ),
    "a store in a branch that is not taken": (
        "qubit q; bit[3] c; x q; c[0] = measure q; if (c[1]) c[2] = !c[1]; else c[1] = c[0];",
        "011",
    ),
    "an output variable": ("qubit[2] q; output int[3] n; x q; bit[2] c = measure q; n = -uint[2](c);", "101"),
    "an output with no measurement": ("qubit q; output uint[2] n; n = 2;", "10"),
    "a subroutine's result": (
        "def f(qubit a) -> bit { x a; return measure a; } qubit[2] q; bit c = f(q[1]);",
        "1",
    ),
    "a discarded measurement": ("qubit[2] q; bit c; x q; measure q[0]; c = measure q[1];", "1"),
    "an inverse that PyQuil would drop": (
        "qubit[2] q; gate g a, b { s a; cu(1, 2, 3, 4) a, b; } h q; g q[0], q[1]; inv @ g q[0], q[1]; h q;",
        "00",
    ),
    "few qubits of a device": ("bit[2] c; x $90; ch $91, $90; c[1] = measure $90; c[0] = measure $91;", "10"),
}


@pytest.mark.parametrize("target", PLATFORMS)
@pytest.mark.parametrize("case", DETERMINISTIC_CASES)
def test_script_samples_deterministic_outcome(case, target, sdk_processes):
    text, outcome = DETERMINISTIC_CASES[case]
    if "while" in text and target in ("pennylane", "pytket"):
        with pytest.raises(BadInput, match=r"cannot express .*(while|a loop)"):
            translate_program(text, target)
        return
    assert sample_counts(translate_program(text, target), sdk_processes, shots=16) == {outcome: 16}


def test_qiskit_script_preserves_break_and_continue(sdk_processes):
    continue_loop = "for int i in {2, 2} { x q[0]; continue; }"
    break_loop = "for int lambda in [1:2] { rx(lambda * pi) q[1]; break; }"
    assert sample_counts(
        translate_program(f"qubit[2] q; {continue_loop} {break_loop}", "qiskit"), sdk_processes
    ) == {"10": 64}


@pytest.mark.parametrize("target", ["qiskit", "cirq"])
def test_script_simulates_wide_clifford_circuit(target, sdk_processes):
    ghz = "qubit[40] q; h q[0]; for int i in [1:39] cx q[0], q[i];"
    assert set(sample_counts(translate_program(ghz, target), sdk_processes, shots=12)) == {"0" * 40, "1" * 40}


@pytest.mark.parametrize("target", PLATFORMS)
def test_translation_preserves_and_binds_symbols(target, sdk_processes):
    text = "input float a; qubit q; ry(2 * a) q;"
    unbound_translation, bound_translation = (
        translate_program(text, target),
        translate_program(text, target, a=np.pi / 2),
    )
    assert (
        any("--bind: a." in note for note in unbound_translation.notes)
        and unbound_translation.readout.program.symbols
    )
    assert (
        sample_counts(unbound_translation, sdk_processes),
        sample_counts(bound_translation, sdk_processes),
    ) == (
        {"0": 64},
        {"1": 64},
    )
    with pytest.raises(BadInput, match="Unknown symbol 'b'"):
        translate_program(text, target, b=1.0)


@pytest.mark.parametrize(
    ("program", "target", "message"),
    [
        ("qubit q; bit c; c = measure q; while (c) { h q; c = measure q; }", "cirq", "`while`"),
        ("qubit q; bit c; for int i in [0:3] { c = measure q; if (c) break; }", "pyquil", "break"),
        ("qubit q; bit c; for int i in [0:3] { c = measure q; if (c) break; }", "cirq", "break"),
        (Program(1, [Operation("cirq_bit_flip", [0], data=(0.25,))]), "pyquil", "cirq_bit_flip"),
        (Program(1, [Operation("reset", [0])], dimensions=(3,)), "qiskit", "qudit"),
        ("input float a; qubit q; rx(1 / a) q;", "qiskit", "--bind"),
    ],
)
def test_translation_reports_unsupported_feature(program, target, message):
    with pytest.raises(BadInput, match=message):
        translate_program(program, target)
