"""Calls of `Program` methods and of other functions that transform a program."""

import copy
import pickle
from typing import Any, cast

import quil.instructions
import quil.program
from pyquil import Program
from pyquil.gates import MOVE
from pyquil.quil import address_qubits, instantiate_labels
from pyquil.quilatom import FormalArgument, Label, MemoryReference, Parameter, QubitPlaceholder, substitute
from pyquil.quilbase import Declare, DefCalibration, Gate, JumpTarget, Measurement, ResetQubit


def substitute_angles(instructions: list[Any], values: dict[str, list[float]]) -> None:
    memory: Any = {MemoryReference(name): value for name, [value] in values.items()}
    for gate in instructions:
        if isinstance(gate, Gate):
            gate.params = [substitute(cast(Any, angle), memory) for angle in gate.params]


def bind_symbols(circuit: Program, values: dict[str, list[float]]) -> Program:
    instructions = [node for node in circuit if not (isinstance(node, Declare) and node.name in values)]
    substitute_angles(instructions, values)
    return Program(circuit.defined_gates, instructions)


def list_gates(circuit: Program) -> Any:
    return [gate for gate in circuit if isinstance(gate, Gate)]


def keep_gates(circuit: Program) -> Program:
    return Program(circuit.defined_gates, list_gates(circuit))


def measure_every_qubit(circuit: Program, register_name: str, qubit_count: int) -> Program:
    register = circuit.declare(register_name, "BIT", qubit_count)
    for qubit in range(qubit_count):
        circuit.measure(qubit, register[qubit])
    return circuit


def call_method(circuit: Program, component: str) -> Any:
    return getattr(circuit, component.removeprefix("Program."))()


def call_in_place(circuit: Program, component: str) -> Program:
    call_method(circuit, component)
    return circuit


def duplicate_program(circuit: Program) -> Program:
    return circuit + circuit


def repeat_in_loop(circuit: Program, times: int) -> Program:
    return circuit.with_loop(times, MemoryReference("count"), Label("start"), Label("end"))


def split_and_join(circuit: Any, component: str, cut: int) -> Any:
    prefix, suffix = circuit[:cut], circuit[cut:]
    if component == "Program.prepend_instructions":
        return suffix.prepend_instructions([*circuit.defined_gates, *prefix])
    return Program(circuit.defined_gates) + prefix + suffix


def rebuild_program(circuit: Program, component: str) -> Program:
    if component == "Program.copy_everything_except_instructions":
        return circuit.copy_everything_except_instructions().inst(circuit.instructions)
    if component == "Program.get_all_instructions":
        return Program(circuit.get_all_instructions())
    if component == "Program.filter_instructions":
        return circuit.filter_instructions(lambda _: True)
    if component == "AbstractInstruction.__deepcopy__":
        return Program([copy.deepcopy(node) for node in [*circuit.defined_gates, *circuit]])
    if component == "AbstractInstruction.__reduce__":
        return Program([pickle.loads(pickle.dumps(node)) for node in [*circuit.defined_gates, *circuit]])
    circuit.instructions = circuit.instructions
    return circuit


def join_basic_blocks(circuit: Any) -> Any:
    blocks = circuit.control_flow_graph().basic_blocks()
    circuit = Program(circuit.defined_gates, list(circuit.declarations.values()))
    for block in blocks:
        label = block.label() and JumpTarget(cast(Any, quil.instructions.Label(block.label())))
        nodes = [label, *block.instructions(), block.terminator()]
        circuit.inst([node for node in nodes if node is not None])
    return circuit


def reassign_angles(circuit: Program, component: str, values: Any) -> Program:
    instructions = circuit.instructions
    for gate in instructions:
        if isinstance(gate, Gate):
            if component == "Expression.into_simplified":
                gate.params = [cast(Any, angle).into_simplified() for angle in gate.parameters]
            elif component == "Expression.evaluate":
                gate.params = [angle.evaluate({}, values) for angle in gate.parameters]
            else:
                gate.params = gate.params
    return Program(circuit.defined_gates, instructions)


def simplify_program(circuit: Program) -> Program:
    return Program(quil.program.Program.parse(circuit.out()).into_simplified())


def calibrate_gate(gate: Gate) -> Any:
    parameters = [Parameter(f"p{index}") for index in range(len(gate.params))]
    formal_qubits = [FormalArgument(f"q{index}") for index in range(len(gate.qubits))]
    body = Gate(gate.name, parameters, formal_qubits)
    body.modifiers = gate.modifiers
    calibration = DefCalibration("STEP", parameters, formal_qubits, [body])
    return Program(calibration).calibrate(Gate("STEP", gate.params, gate.qubits))


def calibrate_gates(circuit: Program) -> Program:
    instructions = [calibrate_gate(node) if isinstance(node, Gate) else node for node in circuit]
    return Program(circuit.defined_gates, instructions)


def calibrate_measurements(circuit: Program) -> tuple[list[str], list[str]]:
    formal_qubit, source_lines, expanded_lines = FormalArgument("q"), [], []
    for measurement in (node for node in circuit if isinstance(node, Measurement)):
        body = Measurement(formal_qubit, measurement.classical_reg)
        calibration = DefCalibration("STEP", [], [formal_qubit], [body])
        source_lines.append(measurement.out())
        expansion: Any = Program(calibration).calibrate(Gate("STEP", [], [measurement.qubit]))
        expanded_lines += [node.out() for node in expansion]
    return source_lines, expanded_lines


def has_original_measurements(source_lines: list[str], expanded_lines: list[str]) -> bool:
    return expanded_lines == source_lines


def resolve_qubits(circuit: Any, component: str, qubit_count: int, features: frozenset[str]) -> Any:
    placeholders: Any = QubitPlaceholder.register(qubit_count)
    instructions = circuit.instructions
    for instruction in instructions:
        if isinstance(instruction, Gate):
            instruction.qubits = [placeholders[cast(Any, qubit).index] for qubit in instruction.qubits]
        elif features & {"measure", "channel"} and isinstance(instruction, (Measurement, ResetQubit)):
            instruction.qubit = placeholders[cast(Any, instruction.qubit).index]
    circuit = Program(circuit.defined_gates, instructions)
    if component == "address_qubits":
        return address_qubits(circuit, {qubit: index for index, qubit in enumerate(placeholders)})
    circuit.resolve_placeholders_with_custom_resolvers(qubit_resolver=placeholders.index)
    return circuit


def resolve_labels(circuit: Program, component: str, depth: int) -> Program:
    """Nest `circuit` in `depth` branches that are always taken, and resolve their placeholder labels."""
    for _ in range(depth):
        circuit = Program(Declare("always", "BIT"), MOVE("always", 1)).if_then("always", circuit)
    if component == "instantiate_labels":
        return Program(circuit.defined_gates, instantiate_labels(circuit))
    call_method(circuit, component)
    return circuit
