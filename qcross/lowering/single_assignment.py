"""Conversion to single-assignment form for SDKs without mutable classical memory.

Each measurement key is written once, unconditionally. A bit's value is tracked as a constant or a key. Any other
value is computed into an ancilla qubit, which is then measured.
"""

from collections.abc import Iterator
from dataclasses import replace

from qcross import program as ir
from qcross.errors import UntranslatableError
from qcross.lowering.logic import lower_classical_logic, make_and, make_not, make_select, substitute_bits
from qcross.lowering.memory import NameAllocator, Readout
from qcross.program.instructions import get_reads, get_written_bits


def to_single_assignment(readout: Readout) -> Readout:
    program = lower_classical_logic(readout.program)
    converter = _SingleAssignmentConverter(program)
    operations = tuple(converter.lower_body(program.operations, guard=1))
    digits = [digit if isinstance(digit, int) else converter.get_value(digit) for digit in readout.digits]
    return Readout(
        ir.Program(program.num_qubits + converter.needs_ancilla, operations, tuple(converter.registers)),
        tuple(digit if isinstance(digit, int) else digit.bits[0] for digit in digits),
    )


def _apply_guard(guard: ir.Expression, node: ir.Operation) -> list[ir.Instruction]:
    return [node] * guard if isinstance(guard, int) else [ir.If(guard, (node,))]


def _merge_peeled_iterations(body: ir.Body) -> ir.Body:
    """Merge each `While` that follows a copy of its body into a do-while loop, the only supported form."""
    nodes: list[ir.Instruction] = []
    for node in body:
        if isinstance(node, ir.While) and not node.test_last and tuple(nodes[-len(node.body) :]) == node.body:
            nodes[-len(node.body) :] = [replace(node, test_last=True)]
        else:
            nodes.append(node)
    return tuple(nodes)


class _SingleAssignmentConverter:
    def __init__(self, program: ir.Program) -> None:
        self.registers: list[ir.Register] = []
        self.needs_ancilla = False
        self._ancilla_qubit, self._names = program.num_qubits, NameAllocator()
        self._register_sizes = {register.name: register.size for register in program.registers}
        reads = (read for node in ir.walk(program.operations) for read in get_reads(node))
        self._read_registers = {name for read in reads for name, _ in read.bits}
        self._bit_values: dict[ir.Bit, ir.Read | int | None] = {}
        """None marks a loop-carried value."""

    def get_value(self, bit: ir.Bit) -> ir.Read | int:
        if (value := self._bit_values.get(bit, 0)) is None:
            raise UntranslatableError(f"a `while` with a loop-carried dependency on {bit[0]}[{bit[1]}]")
        return value

    def lower_body(self, body: ir.Body, guard: ir.Expression) -> list[ir.Instruction]:
        nodes = _merge_peeled_iterations(body) if guard else ()
        return [new_node for node in nodes for new_node in self._lower_node(node, guard)]

    def _lower_node(self, node: ir.Instruction, guard: ir.Expression) -> list[ir.Instruction]:
        match node:
            case ir.Operation():
                return _apply_guard(guard, node)
            case ir.If():
                condition = substitute_bits(node.condition, self.get_value)
                then_nodes = self.lower_body(node.then, make_and([guard, condition]))
                return then_nodes + self.lower_body(node.otherwise, make_and([guard, make_not(condition)]))
            case ir.Measure() if guard == 1:
                return self._lower_measurement(node)
            case ir.Measure() if not node.confusion:
                return list(self._lower_guarded_measurement(guard, node))
            case ir.Store(bits=(bit,)):
                value = substitute_bits(node.value, self.get_value)
                value = value if guard == 1 else make_select(guard, value, self.get_value(bit))
                if not isinstance(value, int | ir.Read):
                    return self._store_via_ancilla(bit, value)
                self._bit_values[bit] = value
                return []
            case ir.While() if guard == 1:
                return self._lower_loop(node)
        if jumps := [child.to for child in ir.walk([node]) if isinstance(child, ir.Jump)]:
            raise UntranslatableError(f"`{jumps[0]}`")
        raise UntranslatableError(f"a `{node.kind}` inside a branch")

    def _lower_measurement(self, node: ir.Measure) -> list[ir.Instruction]:
        name = node.bits[0][0]
        register_bits = ir.Register(name, min(self._register_sizes[name], len(node.bits) + 1)).bits
        if node.confusion or (node.bits == register_bits and name not in self._read_registers):
            return [replace(node, bits=self._allocate_key(name, node.bits))]
        return [self._measure_into_key(qubit, bit) for qubit, bit in zip(node.qubits, node.bits, strict=True)]

    def _measure_into_key(self, qubit: int, bit: ir.Bit) -> ir.Measure:
        name, index = bit
        key_name = name if self._register_sizes[name] == 1 else f"{name}[{index}]"
        return ir.Measure((qubit,), self._allocate_key(key_name, (bit,)))

    def _allocate_key(self, base_name: str, bits: tuple[ir.Bit, ...]) -> tuple[ir.Bit, ...]:
        # An emitter may reserve c_0 for bit 0 of c.
        base_name += "'" * (base_name.rpartition("_")[0] in self._register_sizes)
        self.registers.append(key := ir.Register(self._names.allocate_name(base_name, " #"), len(bits)))
        self._bit_values.update(zip(bits, (ir.Read((key_bit,)) for key_bit in key.bits), strict=True))
        return key.bits

    def _lower_guarded_measurement(self, guard: ir.Expression, node: ir.Measure) -> Iterator[ir.Instruction]:
        for qubit, bit in zip(node.qubits, node.bits, strict=True):
            cnots = _apply_guard(guard, ir.Operation("cx", (qubit, self._ancilla_qubit)))
            yield from self._store_via_ancilla(bit, make_and([make_not(guard), self.get_value(bit)]), *cnots)

    def _store_via_ancilla(
        self, bit: ir.Bit, value: ir.Expression, *extra_nodes: ir.Instruction
    ) -> list[ir.Instruction]:
        self.needs_ancilla = True
        load_nodes = _apply_guard(value, ir.Operation("x", (self._ancilla_qubit,)))
        measurement = self._measure_into_key(self._ancilla_qubit, bit)
        return [*load_nodes, *extra_nodes, measurement, ir.Operation("reset", (self._ancilla_qubit,))]

    def _lower_loop(self, node: ir.While) -> list[ir.Instruction]:
        entry_condition = 1 if node.test_last else substitute_bits(node.condition, self.get_value)
        if entry_condition == 0:
            return []
        if entry_condition != 1:
            raise UntranslatableError("a `while` that may run zero times")
        self._bit_values.update(dict.fromkeys(get_written_bits(node.body)))
        body = self.lower_body(node.body, guard=1)
        if (repeat_condition := substitute_bits(node.condition, self.get_value)) == 0:
            return body
        return [ir.While(tuple(body), repeat_condition, test_last=True)]
