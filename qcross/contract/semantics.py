"""Conformance tests that compare a platform's emitter and importer with the reference simulator."""

from random import Random

import numpy as np
import pytest

from qcross import reference
from qcross.campaign.self_test import run_self_test
from qcross.cases import plugins
from qcross.cases.call_sequence import CallSequenceBuilder
from qcross.contract.base import (
    ASYMMETRIC_PROGRAM,
    BELL_PROGRAM,
    SEED_COUNT,
    ContractBase,
    generate_programs,
    make_default_input,
)
from qcross.contract.catalog import is_known_failure
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.exact import reverse_qubits
from qcross.platforms import Platform
from qcross.platforms.invocations import render_matrix_source
from qcross.program import Operation, Program
from qcross.program.common_gates import ZERO_INPUT_FEATURES
from qcross.program.editing import measure_all
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS
from qcross.reference.propagator import compute_distance_and_overlap
from qcross.runtime.protocol import Request


class SemanticsTests(ContractBase):
    def test_self_test_detects_planted_gate(self, platform: Platform, sdk_processes: SdkProcessPool) -> None:
        run_self_test(platform, sdk_processes)

    @pytest.mark.parametrize("program", [BELL_PROGRAM, ASYMMETRIC_PROGRAM], ids=["bell", "asymmetric"])
    def test_fixed_program_builds_and_samples(
        self, platform: Platform, sdk_processes: SdkProcessPool, program: Program
    ) -> None:
        verdict = execute_input(make_default_input(platform, program), sdk_processes).verdict
        assert verdict is None, verdict
        if platform.sampler:
            builder = CallSequenceBuilder(platform, measure_all(program), Random(0), shots=2048)
            assert builder.add_step(platform.sampler)
            assert execute_input(builder.build_input(), sdk_processes).verdict is None

    def test_gate_matches_sdk_matrix(
        self, platform: Platform, sdk_processes: SdkProcessPool, gate: str
    ) -> None:
        """The SDK computes the matrix, which exposes an error that the emitter and the importer share."""
        program = _make_gate_program(gate)
        assert execute_input(make_default_input(platform, program), sdk_processes).verdict is None
        source = render_matrix_source(platform, program, "result", program.num_qubits, False)
        reply = sdk_processes[platform.name].run(Request(source, "result"), sdk_processes.timeout_seconds)
        assert reply.value is not None, reply
        expected = reference.unitary(reverse_qubits(program) if platform.little_endian else program)
        actual = np.frombuffer(reply.value[1], dtype=complex)
        assert compute_distance_and_overlap(expected.ravel(), actual)[0] < 1e-7

    def test_generated_programs_import_correctly(
        self, platform: Platform, sdk_processes: SdkProcessPool
    ) -> None:
        executions = [
            execute_input(make_default_input(platform, program), sdk_processes)
            for program in generate_programs(platform)
        ]
        for execution in executions:
            is_accepted = not execution.failure or is_known_failure(execution, sdk_processes, reduce=True)
            assert is_accepted, (execution.failure, execution.test_input.program)
        assert sum(execution.verdict is None for execution in executions) > SEED_COUNT / 3


def list_unitary_gates(platform_name: str) -> list[str]:
    """Return the gates of the platform. Those of a converter are tested on its source platform."""
    platform = plugins.load_platforms()[platform_name]
    features = () if platform.source else platform.capabilities - ZERO_INPUT_FEATURES
    return sorted(
        name for name, gate in GATE_DEFINITIONS.items() if gate.is_unitary and GATE_PREFIX + name in features
    )


def _make_gate_program(name: str) -> Program:
    """Return a program that applies gate `name` to qubits in descending order, with generic angles and data."""
    gate = GATE_DEFINITIONS[name]
    qubit_count = 2 if gate.num_qubits is None else gate.num_qubits
    gate_data = gate.sample_data(Random(5), (2,) * qubit_count) if gate.sample_data else ()
    angles = tuple(0.5 + index for index in range(gate.num_params))
    hadamards = [Operation("h", (qubit,)) for qubit in range(max(qubit_count, 1))]
    operation = Operation(name, tuple(range(qubit_count))[::-1], angles, data=gate_data)
    return Program(len(hadamards), (*hadamards, operation))
