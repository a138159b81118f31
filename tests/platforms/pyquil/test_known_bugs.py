"""Tests that a failure gets its known bug's id when another step triggers the bug."""

import pytest

from qcross.program import INVERSE, Modifier, Operation, Program, Symbol
from qcross.runtime.protocol import Request
from qcross.triage.catalog import CatalogMatcher
from qcross.triage.isolation import trace_to_base_step
from qcross.triage.localization import locate_fault
from qcross.triage.variant_runner import VariantRunner

FORK_MODIFIERS = (Modifier("fork"),)
IDENTITY_TERM = Operation("pauli_rotation", (0, 1), (0.5,), data="II", style=("pauli-sum",))
SYMBOLS = Symbol("alpha", 1.0), Symbol("beta", 2.0)


@pytest.mark.parametrize(
    ("operation", "steps", "expected_id"),
    [
        (Operation("barenco", (0, 1), (1.0, 2.0, 0.3)), ["ReferenceDensitySimulator"], "0b47250"),
        (Operation("sqisw", (0, 1)), ["program_unitary"], "0652320"),
        (Operation("rx", (0, 1), (1.0, 2.0), FORK_MODIFIERS), ["NumpyWavefunctionSimulator"], "11c7959"),
        (Operation("rx", (1,), (1.0,), (INVERSE,)), ["PyQVM"], "11c7959"),
        (Operation("quil_fsim", (0, 1), SYMBOLS), ["PyQVM(memory_map)"], "6155930"),
        (Operation("cp", (0, 1), SYMBOLS[:1]), ["PyQVM(MOVE)"], "5bc7702"),
        (IDENTITY_TERM, ["Program.out", "Program.parse"], "3e49053"),
        (IDENTITY_TERM, ["AbstractInstruction.__reduce__"], "3e49053"),
    ],
)
def test_failure_matches_catalog_id(step_runner, sdk_processes, operation, steps, expected_id):
    execution = step_runner(Program(2, (Operation("h", (0,)), operation)), *steps)
    runner = VariantRunner(sdk_processes, execution.failure.kind)
    location = locate_fault(execution, runner)
    assert CatalogMatcher(sdk_processes).find_bug_id(execution, location, runner) == expected_id


@pytest.mark.parametrize("step", ["quil.Program.to_unitary", "quil.Program.into_simplified"])
def test_printer_fault_is_traced_to_program_out(step_runner, sdk_processes, step):
    def run_code(code):
        assert (
            not sdk_processes["pyquil"]
            .run(Request(code, reset_namespace=True), sdk_processes.timeout_seconds)
            .error
        )

    run_code(
        "import pyquil, unittest.mock\n"
        "write = lambda self, out=pyquil.Program.out: out(self).replace('RX', 'RY')\n"
        "unittest.mock.patch.object(pyquil.Program, 'out', write).start()"
    )
    try:
        execution = step_runner(Program(1, (Operation("rx", (0,), (1.0,)),)), step)
        traced_execution = trace_to_base_step(execution, VariantRunner(sdk_processes, execution.failure.kind))
    finally:
        run_code("import unittest.mock\nunittest.mock.patch.stopall()")
    assert [result.call.step_name for result in traced_execution.checked_results] == [
        "Program.out",
        "Program.parse",
    ]


def test_to_unitary_failure_is_not_traced_to_base_step(step_runner, sdk_processes):
    execution = step_runner(Program(1, (Operation("rz", (0,), (1.0,)),)), "quil.Program.to_unitary")
    assert trace_to_base_step(execution, VariantRunner(sdk_processes, execution.failure.kind)) is execution
