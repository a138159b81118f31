import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorSampler
from scipy.stats import binom

from qcross.testing import (
    BadInput,
    assert_distribution,
    assert_sampled_expectation,
    plan_distribution,
    probabilities,
)
from qcross.testing.outcomes import parse_counts

GHZ_DISTRIBUTION = {"000": 0.5, "111": 0.5}


def make_uniform(bit_count):
    return {f"{outcome:0{bit_count}b}": 2.0**-bit_count for outcome in range(1 << bit_count)}


def sample_counts(distribution, shots, rng):
    return dict(zip(distribution, rng.multinomial(shots, list(distribution.values())), strict=True))


def is_rejected(*arguments, **options):
    try:
        assert_distribution(*arguments, **options)
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize("dtype", [int, bool, np.uint8])
@pytest.mark.parametrize("convert_rows", [np.asarray, np.asfortranarray, np.ndarray.tolist, iter])
def test_parse_counts_reads_rows_left_to_right(dtype, convert_rows):
    rows = np.array([[[0, 0, 1]], [[1, 1, 0]], [[0, 0, 1]]], dtype=dtype)
    assert parse_counts(convert_rows(rows)) == {"001": 2, "110": 1}


@pytest.mark.parametrize("rows", [[[0, 1], [0]], [[0, -1]], [[0.5, 1]], np.zeros((0, 2), dtype=int)])
def test_parse_counts_rejects_invalid_rows(rows):
    with pytest.raises(BadInput):
        parse_counts(rows)


def test_noise_floor_depends_on_target():
    assert plan_distribution(GHZ_DISTRIBUTION, shots=10_000).noise_floor == pytest.approx(0.01197, abs=5e-6)
    assert plan_distribution(make_uniform(3), shots=10_000).noise_floor == pytest.approx(0.03167, abs=5e-6)
    assert_distribution({"000": 5000, "111": 5000}, GHZ_DISTRIBUTION, tolerance=0.02)
    with pytest.raises(BadInput, match=r"below the noise floor, which is 0\.03167"):
        assert_distribution(dict.fromkeys(make_uniform(3), 1250), make_uniform(3), tolerance=0.02)


def test_plan_is_exact_for_two_outcomes():
    failure_rate = plan_distribution(GHZ_DISTRIBUTION, shots=1000, tolerance=0.05).false_failure_rate
    assert failure_rate == pytest.approx(2 * binom.sf(549, 1000, 0.5)) and failure_rate == pytest.approx(
        0.0016, abs=0.0002
    )
    assert is_rejected({"000": 550, "111": 450}, GHZ_DISTRIBUTION, tolerance=0.05)
    assert not is_rejected({"000": 549, "111": 451}, GHZ_DISTRIBUTION, tolerance=0.05)
    assert plan_distribution(GHZ_DISTRIBUTION, shots=10_000, tolerance=0.02).power_at(0.025) == pytest.approx(
        0.84, abs=0.005
    )


def test_plan_computes_shot_count():
    plan = plan_distribution(GHZ_DISTRIBUTION, detect=0.025, tolerance=0.02, power=0.84)
    assert 9000 < plan.shots <= 10_000 and plan.power_at(0.025) >= 0.84
    with pytest.raises(BadInput, match="No number of shots"):
        plan_distribution(GHZ_DISTRIBUTION, detect=0.01, tolerance=0.02)


@pytest.mark.parametrize(
    "target", [GHZ_DISTRIBUTION, {"00": 0.97, "01": 0.02, "11": 0.01}, make_uniform(3), make_uniform(6)]
)
def test_plan_rate_and_power_match_simulation(target):
    rng, expected = np.random.default_rng(0), np.array(list(target.values()))
    plan = plan_distribution(target, shots=2000, false_failure_rate=0.05)

    def measure_failure_rate(distribution):
        distances = np.abs(rng.multinomial(2000, distribution, 20_000) / 2000 - expected).sum(axis=1) / 2
        return (distances >= plan.tolerance - 1e-9).mean()

    assert measure_failure_rate(expected) <= 0.055
    is_first_half = np.arange(len(expected)) < len(expected) // 2
    shifted_distribution = expected + plan.detectable * expected * np.where(
        is_first_half, -1 / expected[is_first_half].sum(), 1 / expected[~is_first_half].sum()
    )
    assert measure_failure_rate(shifted_distribution) >= 0.79


@pytest.mark.parametrize("target", [GHZ_DISTRIBUTION, make_uniform(6)])
def test_assert_distribution_accepts_baseline_sample(target):
    rng = np.random.default_rng(1)
    pairs = [(sample_counts(target, 1000, rng), sample_counts(target, 400, rng)) for _ in range(60)]
    assert sum(is_rejected(*pair, false_failure_rate=0.1) for pair in pairs) <= 6
    first_outcome = next(iter(target))
    skewed_distribution = {
        outcome: 0.4 * probability + 0.6 * (outcome == first_outcome)
        for outcome, probability in target.items()
    }
    assert is_rejected(sample_counts(skewed_distribution, 1000, rng), pairs[0][1])


def test_impossible_outcome_fails_without_tolerance():
    counts = {"000": 500, "111": 499, "010": 1}
    with pytest.raises(AssertionError, match="include 010, whose target probability is 0"):
        assert_distribution(counts, GHZ_DISTRIBUTION)
    assert "An error of 0.0" in str(assert_distribution(counts, GHZ_DISTRIBUTION, tolerance=0.05))


def test_outcomes_use_sdk_bit_order():
    qiskit_circuit = QuantumCircuit(3)
    qiskit_circuit.x(0)
    qiskit_circuit.h(1)
    assert probabilities(qiskit_circuit) == pytest.approx({"001": 0.5, "011": 0.5})
    qiskit_circuit.measure_all()
    assert_distribution(
        StatevectorSampler(seed=1).run([qiskit_circuit]).result()[0].data.meas.get_counts(), qiskit_circuit
    )
    qubit_0, qubit_1, qubit_2 = cirq.LineQubit.range(3)
    cirq_circuit = cirq.Circuit(
        cirq.X(qubit_0), cirq.H(qubit_1), cirq.measure(qubit_0, qubit_1, qubit_2, key="m")
    )
    shots = cirq.Simulator(seed=1).run(cirq_circuit, repetitions=500).measurements["m"]
    assert_distribution(shots, cirq_circuit)
    with pytest.raises(AssertionError, match="digits in reverse order"):
        assert_distribution(shots, qiskit_circuit)


@pytest.mark.pyquil_in_process
def test_pyquil_outcomes_match_cirq_bit_order():
    import pyquil
    from pyquil import gates as quil

    qubit_0, qubit_1, qubit_2 = cirq.LineQubit.range(3)
    cirq_circuit = cirq.Circuit(
        cirq.X(qubit_0), cirq.H(qubit_1), cirq.measure(qubit_0, qubit_1, qubit_2, key="m")
    )
    shots = cirq.Simulator(seed=1).run(cirq_circuit, repetitions=500).measurements["m"]
    assert_distribution(shots, pyquil.Program(quil.X(0), quil.H(1), quil.I(2)))


def test_marginals_support_wide_circuits():
    circuit = QuantumCircuit(100)
    circuit.h(range(0, 100, 2))
    circuit.cx(range(0, 100, 2), range(1, 100, 2))
    shots = np.random.default_rng(2).integers(2, size=(1000, 50)).repeat(2, axis=1)
    with pytest.raises(BadInput, match="needs 100 qubits"):
        assert_distribution(shots, circuit)
    with pytest.raises(BadInput, match="cannot fail"):
        assert_distribution(shots[:500], shots[500:])
    assert_distribution(shots, circuit, positions=[0, 1, -1])
    assert is_rejected(np.roll(shots, 1, axis=1), circuit, positions=[0, 1, -1])
    assert_sampled_expectation(shots, 1)
    assert 0.1 < assert_sampled_expectation(shots, 0, positions=[1, 2]) < 0.2
    with pytest.raises(AssertionError, match="is 1, not 0 within"):
        assert_sampled_expectation(shots, 0, positions=[0, 1])


@pytest.mark.parametrize(
    ("samples", "target", "options", "message"),
    [
        ({"0": 500, "1": 500}, make_uniform(1), {"tolerance": 0.6}, "cannot fail"),
        ({"0": 3, "1": 2}, make_uniform(1), {}, "cannot fail"),
        ({"0": 9}, make_uniform(1), {"tolerance": 0.1, "false_failure_rate": 0.1}, "either"),
        ({"0": 0.5, "1": 0.5}, make_uniform(1), {}, "an integer"),
        ({}, make_uniform(1), {}, "no shots"),
        ({0: 9}, make_uniform(1), {}, "string of digits"),
        ({"0": 9, "11": 9}, make_uniform(1), {}, "different lengths"),
        ({"00": 900}, make_uniform(1), {}, "2 digits"),
        ({"0": 900}, {"0": 0.5}, {}, "sum to 0.5"),
        ({"0": 900}, make_uniform(1), {"positions": [1]}, "from -1 to 0"),
    ],
)
def test_assert_distribution_rejects_invalid_arguments(samples, target, options, message):
    with pytest.raises(BadInput, match=message):
        assert_distribution(samples, target, **options)
