"""Trigger conditions: the features and options of a reduced input, and the substitutes for each of its gates."""

from dataclasses import dataclass, replace
from functools import partial

from bloqs import GATES, Gate
from qcross.execution.call_results import Execution
from qcross.platforms import Writer
from qcross.program import Block, Instruction, Operation, Program, walk
from qcross.program.editing import add_qubits, edit_program
from qcross.program.features import GATE_PREFIX, get_gate_features
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_qubits, get_targets
from qcross.reduction.shrink_programs import try_build
from qcross.triage.variant_runner import VariantRunner, start_time_budget

type GateChoices = list[tuple[str, frozenset[str]]]

MIN_FAMILY_SIZE = 3
"""If this many gates are interchangeable in a failure, the bug is not specific to any of them."""
MIN_SEQUENCE_LENGTH = 3
"""A bug that requires this many gates has many minimal programs, so gate names do not identify it."""
TIME_BUDGET_SECONDS = 8.0
HANG_TIME_BUDGET_SECONDS = 2.0

INCIDENTAL_FEATURES = {"wide-gate", "unwritten-bit", "partial-measure", "key", "channel", "mid-measure"}
INCIDENTAL_FEATURES |= {"nested", "inner-measure"}
"""Features that vary between the minimal programs of one bug."""

_PREFERRED_GATES = ["x", "h", "s", "t", "z", "y", "rx", "rz", "ry", "cx", "cz", "swap"]
CANDIDATE_GATES = sorted(
    GATES.values(), key=lambda gate: (gate.num_qubits, [*_PREFERRED_GATES, gate.name].index(gate.name))
)
REPRESENTATIVE_GATES = frozenset({"x", "t", "ry", "u", "cx", "iswap", "rzz", "ccx"})
"""Dissimilar gates. If all of them reproduce a failure, the other CANDIDATE_GATES are not tested."""
_ALIASES = {"u1": "p", "u3": "u", "cu1": "cp"}


@dataclass(frozen=True)
class TriggerConditions:
    features: frozenset[str]
    """The program's features, without INCIDENTAL_FEATURES and the gates that `gate_choices` covers."""
    gate_choices: tuple[frozenset[str], ...]
    """For each gate of the program, the gates that reproduce the failure when substituted for it."""
    essential_gates: frozenset[str]
    """The gates to which the bug is specific."""
    options: tuple[tuple[str, str], ...]
    """The (step, option) pairs that require a non-default value."""

    @property
    def identifying_features(self) -> list[str]:
        gate_families = {_ALIASES.get(name, name).removesuffix("dg") for name in self.essential_gates}
        return sorted({*self.features, *(GATE_PREFIX + name for name in gate_families)})

    def restrict_to(self, program: Program) -> "TriggerConditions":
        """Return the conditions without the features and essential gates that `program` lacks."""
        gates = frozenset(name for name in self.essential_gates if GATE_PREFIX + name in program.features)
        return replace(self, features=self.features & program.features, essential_gates=gates)


def generalize_gates(
    execution: Execution, runner: VariantRunner, *, is_exhaustive: bool = True
) -> tuple[Execution, GateChoices]:
    """Replace each gate by its simplest substitute. Also return each resulting gate name with its substitutes.

    Unless `is_exhaustive`, a gate of another arity is tested only if the REPRESENTATIVE_GATES of its arity disagree.
    """
    choices: GateChoices = []
    for name in dict.fromkeys(node.name for node in _get_operations(execution.test_input.program)):
        substitutes = _find_substitutes(execution, name, runner, is_exhaustive)
        names = frozenset({name, *substitutes})
        if substitutes and (len(names) >= MIN_FAMILY_SIZE or name not in GATES):
            simplest_name = next(iter(substitutes))
            execution, name = substitutes[simplest_name], simplest_name
            choices = [(old_name, gate_names) for old_name, gate_names in choices if old_name != name]
        choices.append((name, names))
    return execution, choices


def compute_conditions(
    execution: Execution, choices: GateChoices, runner: VariantRunner
) -> TriggerConditions:
    program = execution.test_input.program
    present_choices = [(name, names) for name, names in choices if GATE_PREFIX + name in program.features]
    features = program.features - INCIDENTAL_FEATURES - get_gate_features(*dict(present_choices))
    has_few_gates = len(_get_operations(program)) < MIN_SEQUENCE_LENGTH
    specific_gates = (name for name, names in present_choices if len(names) < MIN_FAMILY_SIZE)
    calls = [result.call for result in execution.checked_results]
    return TriggerConditions(
        features=features - {"empty-body"} if _fails_with_nonempty_bodies(execution, runner) else features,
        gate_choices=tuple(get_gate_features(*names) for _, names in present_choices),
        essential_gates=frozenset(name for name in specific_gates if has_few_gates or name not in GATES),
        options=tuple(
            (call.name, option)
            for call in calls
            for option in call.step.list_non_default_options(call.options)
            if not isinstance(call.step.options[option], range) or isinstance(call.step, Writer)
        ),
    )


def _fails_with_nonempty_bodies(execution: Execution, runner: VariantRunner) -> bool:
    """Return whether `execution` still fails with a gate in each body, which reduction may have emptied."""
    test_input = execution.test_input

    def fill_body(qubit: int, node: Instruction) -> list[Instruction]:
        if not node.bodies or node.bodies[0]:
            return [node]
        targets = get_targets(node) if isinstance(node, Block) else (qubit,)
        return [node.with_bodies((tuple(Operation("x", (wire,)) for wire in targets[:1]), *node.bodies[1:]))]

    # The second choice is an added, otherwise unused qubit.
    has_empty_body = "empty-body" in test_input.program.features
    new_program = try_build(add_qubits, test_input.program, (2,)) if has_empty_body else None
    choices = [(test_input.program, 0), (new_program, new_program.num_qubits - 1)] if new_program else []
    variants = (try_build(edit_program, program, partial(fill_body, qubit)) for program, qubit in choices)
    return any(
        program
        and "empty-body" not in program.features
        and runner.run_if_same_failure(execution, replace(test_input, program=program))
        for program in variants
    )


def _get_operations(program: Program) -> list[Operation]:
    return [node for node in walk(program.operations) if isinstance(node, Operation)]


def _find_substitutes(
    execution: Execution, name: str, runner: VariantRunner, is_exhaustive: bool
) -> dict[str, Execution]:
    """Return the standard gates that reproduce the failure in place of `name`: simplest first, untested ones last."""
    test_input, substitutes, inferred_substitutes = execution.test_input, dict[str, Execution](), {}
    program, operations = test_input.program, _get_operations(test_input.program)
    has_time_left = start_time_budget(HANG_TIME_BUDGET_SECONDS if runner.is_hang else TIME_BUDGET_SECONDS)
    is_single_gate = program.size == 1 and not any(node.modifiers or node.style for node in operations)

    def is_separate_bug(gate: Gate) -> bool:
        """Return whether `gate` also fails in isolation, which indicates a different bug."""
        operation = Operation(gate.name, tuple(range(gate.num_qubits)), (1.0,) * len(gate.params))
        variant = replace(test_input, program=Program(gate.num_qubits, (operation,)))
        return runner.run_if_same_failure(execution, variant) is not None

    name_prefix = "r" if "fractional-power" in program.features else ""
    candidates = [gate for gate in CANDIDATE_GATES if gate.name.startswith(name_prefix)]
    for gate in sorted(candidates, key=lambda gate: gate.name not in REPRESENTATIVE_GATES):
        if substitutes.keys() >= REPRESENTATIVE_GATES:
            return dict.fromkeys((gate.name for gate in candidates), substitutes[candidates[0].name])
        arity = _get_arity(gate.name)
        if not (is_exhaustive or gate.name in REPRESENTATIVE_GATES or arity == _get_arity(name)):
            reruns = [substitutes.get(other) for other in REPRESENTATIVE_GATES if _get_arity(other) == arity]
            if not any(reruns):
                continue
            if all(reruns):
                inferred_substitutes[gate.name] = execution
                continue
        if not has_time_left():
            break
        for use_last_qubits in (False, True):
            variant = substitute_gate(program, name, gate, use_last_qubits)
            rerun = variant and runner.run_if_same_failure(execution, replace(test_input, program=variant))
            if rerun:
                # A gate that decomposes to the original gate is not a substitute for it.
                input_features = rerun.checked_results[0].input_program.features
                decomposes_to_original = gate.name != name and GATE_PREFIX + name in input_features
                if not decomposes_to_original and (is_single_gate or not is_separate_bug(gate)):
                    substitutes[gate.name] = rerun
                break
    substitutes = {gate.name: substitutes[gate.name] for gate in candidates if gate.name in substitutes}
    substitutes |= inferred_substitutes
    if is_single_gate and GATE_DEFINITIONS[name].num_qubits and not _is_majority(substitutes):
        # One pass may have separate bugs for several gates, so single gates are grouped only by arity.
        return {key: rerun for key, rerun in substitutes.items() if _get_arity(key) == _get_arity(name)}
    return substitutes


def _get_arity(name: str) -> tuple[int | None, bool]:
    return GATE_DEFINITIONS[name].num_qubits, GATE_DEFINITIONS[name].num_params > 0


def _is_majority(substitutes: dict[str, Execution]) -> bool:
    """Return whether `substitutes` has over half of the parameterized or of the unparameterized gates."""
    groups = (
        [gate.name in substitutes for gate in CANDIDATE_GATES if bool(gate.params) == is_parameterized]
        for is_parameterized in (False, True)
    )
    return any(sum(group) > len(group) / 2 for group in groups)


def substitute_gate(program: Program, name: str, gate: Gate, use_last_qubits: bool) -> Program | None:
    """Replace each operation `name` by `gate`, on its first or last target qubits. Add qubits if required."""
    qubit_counts = [len(get_targets(node)) for node in _get_operations(program) if node.name == name]
    if program.dimensions or not qubit_counts or (use_last_qubits and gate.num_qubits >= max(qubit_counts)):
        return None
    extra_qubits = tuple(range(program.num_qubits, program.num_qubits + gate.num_qubits - min(qubit_counts)))
    if extra_qubits and program.qubit_registers:
        return None

    def edit_node(node: Instruction) -> list[Instruction]:
        if isinstance(node, Block) and get_qubits(node.body).intersection(extra_qubits):
            return [replace(node, qubits=node.qubits + extra_qubits)]
        if not isinstance(node, Operation) or node.name != name:
            return [node]
        targets, qubit_count = get_targets(node), gate.num_qubits
        new_targets = targets[-qubit_count:] if use_last_qubits else (targets + extra_qubits)[:qubit_count]
        parameter_count = len(gate.params) << sum(modifier.kind == "fork" for modifier in node.modifiers)
        # A gate with fewer parameters keeps the symbolic angles, which the failure may require.
        angles = list(node.params)
        if parameter_count < len(angles):
            angles.sort(key=lambda angle: isinstance(angle, float))
        params = (*angles, 1.0, 2.0, 0.5, *(1.0,) * parameter_count)[:parameter_count]
        qubits = node.qubits[: len(node.qubits) - len(targets)] + new_targets
        return [replace(node, name=gate.name, qubits=qubits, params=params, data=())]

    num_qubits = program.num_qubits + len(extra_qubits)
    return try_build(lambda: edit_program(replace(program, num_qubits=num_qubits), edit_node))
