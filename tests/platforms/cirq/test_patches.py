"""Tests that the sampler patches apply and change no sample."""

import math

import numpy as np
import pytest

from qcross.runtime.protocol import Request

SAMPLING_SOURCE = """
import cirq
a, b, c = cirq.LineQid.for_qid_shape((2, 2, 3))
shift = cirq.XPowGate(dimension=3, exponent=0.4)
circuit = cirq.Circuit(cirq.H(a), cirq.ry(1)(b), cirq.CZ(a, b), shift(c), cirq.measure(c, key="c"))
circuit.append(cirq.measure(b, a, key="m", invert_mask=(True,), confusion_map={confusion}))
records = cirq.{simulator}(seed=5, split_untangled_states={split}).run(circuit, repetitions=300).records
text = {{key: rows.tolist() for key, rows in records.items()}}
"""


@pytest.mark.parametrize("simulator", ["Simulator", "DensityMatrixSimulator"])
@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("confusion", ["{}", "{(1,): np.array([[0.8, 0.2], [0.3, 0.7]])}"])
def test_patches_preserve_samples(sdk_processes, simulator, split, confusion):
    code = SAMPLING_SOURCE.format(simulator=simulator, split=split, confusion=confusion)
    namespace = {"np": np, "pi": math.pi}
    exec(code, namespace)
    assert (
        sdk_processes["cirq"].run(Request(code, "text", reset_namespace=True), timeout_seconds=60).value
        == namespace["text"]
    )


def test_patches_apply_to_pinned_release(sdk_processes):
    code = (
        "import cirq\n"
        "functions = cirq.sim.sample_state_vector, cirq.sim.sample_density_matrix, cirq.StepResult._confuse_results\n"
        "text = {function.__name__ for function in functions}"
    )
    assert sdk_processes["cirq"].run(
        Request(code, "text", reset_namespace=True), timeout_seconds=60
    ).value == {"call_patched"}
