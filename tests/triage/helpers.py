"""Builders of failing executions, and the computation of a finding id without reduction or confirmation."""

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.program import Program
from qcross.triage.catalog import CatalogMatcher
from qcross.triage.localization import locate_fault
from qcross.triage.naming import compute_finding_id, compute_location_id
from qcross.triage.trigger_conditions import compute_conditions, generalize_gates
from qcross.triage.variant_runner import VariantRunner, truncate_at_failure


def execute_steps(processes, operations, *step_names, **options):
    """Build `operations` and call each "platform/step" with the `options` that it has. The last call must fail."""
    calls = []
    for step_name in step_names:
        platform_name, _, name = step_name.partition("/")
        platform = plugins.load_platforms()[platform_name]
        step_options = {key: options[key] for key in options.keys() & platform.get_step(name).options.keys()}
        calls.append(make_default_call(platform, name, step_options))
    build_call = make_default_call(calls[0].platform, calls[0].platform.build.name)
    program = Program(1 + max(qubit for node in operations for qubit in node.qubits), operations)
    execution = execute_input(TestInput(program, (build_call, *calls)), processes)
    assert execution.failure and list_steps(execution) == list(step_names)
    return execution


def list_steps(execution):
    return [result.call.name for result in execution.call_results[1:]]


def list_gates(execution):
    return [node.name for node in execution.test_input.program.operations]


def recompute_id(finding, processes):
    """Return the id that the reduced input of `finding` gets in `processes`, or None if it does not fail."""
    execution = execute_input(finding.identifying_input, processes)
    if not execution.failure:
        return None
    execution = truncate_at_failure(execution)
    runner = VariantRunner(processes, execution.failure.kind)
    location = locate_fault(execution, runner)
    if bug_id := CatalogMatcher(processes).find_bug_id(execution, location, runner):
        return bug_id
    if location_id := compute_location_id(location):
        return location_id
    execution, choices = generalize_gates(execution, runner)
    return compute_finding_id(locate_fault(execution, runner), compute_conditions(execution, choices, runner))
