"""Classical storage, its constant-propagation state, and the emitted instructions.

Every assignment emits a `Store`, but loading known bits emits no `Read`. `remove_dead_stores` then drops the
unused variables.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from qcross.formats.errors import UnsupportedText
from qcross.formats.reading import scalars
from qcross.formats.reading.scalars import (
    Data,
    RuntimeValueRequired,
    Scalar,
    ScalarType,
    UnrepresentableValue,
)
from qcross.formats.reading.values import Variable
from qcross.formats.reading.words import Integer, Word, to_bit_pattern, wrap_integer
from qcross.limits import check_wire_count
from qcross.program import Bit, Body, If, Instruction, Read, Register, Store, Switch
from qcross.program.classical import evaluate_expression, iterate_read_bits


class KnownBits(NamedTuple):
    """`pattern` holds the bits that are set in `mask`, and zeros for those known only at run time."""

    mask: int
    pattern: int


@dataclass(frozen=True, eq=False)
class Choice:
    """The value after a run-time branch, for data that no register can hold. `selector` records the branch."""

    selector: Variable
    alternatives: tuple["State", ...]


type State = KnownBits | Choice | Data | None
"""None is the state of a variable that is out of scope."""


@dataclass(frozen=True)
class Trace:
    """The effects of code that was executed and rolled back."""

    body: Body
    states: dict[str, State]
    written_masks: Mapping[str, int]
    """The bits assigned on any path, for each variable."""


class Storage:
    def __init__(self, reserved_names: Iterable[str]) -> None:
        self.output: list[Instruction] = []
        self.registers: dict[str, Register] = {}
        self._states: dict[str, State] = {}
        self._undo_log: dict[str, State] = {}
        self._written_masks = defaultdict[str, int](int)
        self._locals: dict[Hashable, Variable] = {}
        self._used_names = set(reserved_names)
        self._suffixes = defaultdict[str, Iterator[int]](count)
        self._bit_count = 0

    def make_unique_name(self, prefix: str) -> str:
        """Return an unused name that starts with `prefix`. A Program has a single namespace."""
        names = (f"{prefix}{suffix or ''}" for suffix in self._suffixes[prefix])
        self._used_names.add(name := next(name for name in names if name not in self._used_names))
        return name

    def allocate_variable(self, name: str, scalar_type: ScalarType) -> Variable:
        if not scalar_type.has_bits:
            return Variable(scalar_type, name, ())
        self._bit_count = check_wire_count(self._bit_count + scalar_type.width)
        self.registers[name] = Register(name, scalar_type.width, "variable")
        return Variable(scalar_type, name, self.registers[name].bits)

    def allocate_local(self, key: Hashable, prefix: str, scalar_type: ScalarType) -> Variable:
        """Return the same storage each time that the declaration identified by `key` is executed."""
        if (key, scalar_type) not in self._locals:
            name = self.make_unique_name(prefix)
            self._locals[key, scalar_type] = self.allocate_variable(name, scalar_type)
        return self._locals[key, scalar_type]

    def set_state(self, name: str, state: State) -> None:
        self._undo_log.setdefault(name, self._states.get(name))
        self._states[name] = state

    def load_value(self, variable: Variable) -> Scalar:
        if variable.name and not isinstance(state := self._states[variable.name], KnownBits):
            while isinstance(state, Choice):
                if isinstance(selector := self.load_value(state.selector).data, Word):
                    raise RuntimeValueRequired(selector)
                assert isinstance(selector, int)
                state = state.alternatives[min(selector, len(state.alternatives) - 1)]
            if not isinstance(state, KnownBits):
                assert state is not None
                return Scalar(variable.type, state)
            return Scalar(variable.type, self._read_bits(variable, state))
        return Scalar(variable.type, self._read_bits(variable, self._get_known_bits(variable)))

    def is_unknown(self, variable: Variable) -> bool:
        """Return whether some bit of `variable` is known only at run time."""
        state = self._states.get(variable.name)
        return isinstance(state, KnownBits) and state.mask.bit_count() < len(variable.bits)

    def assign_value(self, variable: Variable, value: Scalar) -> None:
        data, bit_width = scalars.convert_scalar(value, variable.type).data, len(variable.bits)
        if not isinstance(data, int | Word):
            if not variable.name:
                raise UnsupportedText("bits are assigned a value that depends on timing")
            self._written_masks[variable.name] = -1
            self.set_state(variable.name, data)
            return
        data = wrap_integer(data, bit_width)
        if isinstance(data, int):
            self.record_write(variable, KnownBits((1 << bit_width) - 1, data))
        else:
            self.record_write(variable, KnownBits((1 << bit_width) - (1 << data.size), 0))
        if bit_width:
            self.output.append(Store(variable.bits, to_bit_pattern(data, bit_width)))

    def record_write(self, variable: Variable, known_bits: KnownBits) -> None:
        if variable.name:
            self._written_masks[variable.name] = -1
            self.set_state(variable.name, known_bits)
            return
        for offset, (name, index) in enumerate(variable.bits):
            self._written_masks[name] |= 1 << index
            is_known = known_bits.mask >> offset & 1
            self.set_bit((name, index), known_bits.pattern >> offset & 1 if is_known else None)

    def set_bit(self, bit: Bit, value: int | None) -> None:
        """Record that `bit` holds `value`, or with None that it is known only at run time."""
        name, index = bit
        mask, pattern = (bit_field & ~(1 << index) for bit_field in self._get_register_state(name))
        self.set_state(name, KnownBits(mask | (value is not None) << index, pattern | (value or 0) << index))

    def find_unknown_bit(self, word: Word) -> Bit | None:
        bits = iterate_read_bits(word.expression)
        return next((bit for bit in bits if not self._get_register_state(bit[0]).mask >> bit[1] & 1), None)

    def fold_constant(self, value: Scalar) -> Scalar:
        """Evaluate a `Word` whose remaining operands are all known."""
        if not isinstance(word := value.data, Word) or self.find_unknown_bit(word):
            return value
        pattern = evaluate_expression(
            word.expression, lambda read: self._get_known_bits(Variable(scalars.BOOL, "", read.bits)).pattern
        )
        return Scalar(value.type, wrap_integer(pattern, word.size, is_signed=word.is_signed))

    def trace_action(self, action: Callable[[], object]) -> Trace:
        """Execute `action` and roll back its effects, even if it raises."""
        output, undo_log, written_masks = self.output, self._undo_log, self._written_masks
        self.output, self._undo_log, self._written_masks = [], {}, defaultdict(int)
        try:
            action()
            states = {name: self._states[name] for name in self._undo_log}
            return Trace(tuple(self.output), states, self._written_masks)
        finally:
            self._states.update(self._undo_log)
            self.output, self._undo_log, self._written_masks = output, undo_log, written_masks

    def commit_trace(self, trace: Trace) -> None:
        self.output += trace.body
        self._add_written_masks(trace)
        for name, state in trace.states.items():
            self.set_state(name, state)

    def changes_state(self, trace: Trace) -> bool:
        return any(self._states.get(name) not in (state, None) for name, state in trace.states.items())

    def emit_branch(self, condition: Word, then: Trace, otherwise: Trace) -> None:
        self.output.append(If(condition.expression, *self._merge_traces([then, otherwise])))

    def emit_switch(self, switch_value: Word, cases: Sequence[tuple[tuple[int, ...], Trace]]) -> None:
        """Emit a `Switch` on `switch_value`. The last of `cases` is the default, and has no labels."""
        bodies = self._merge_traces([trace for _, trace in cases])
        pairs = zip((labels for labels, _ in cases), bodies, strict=True)
        self.output.append(Switch(switch_value.expression, tuple(pair for pair in pairs if any(pair))))

    def _merge_traces(self, traces: Sequence[Trace]) -> list[Body]:
        """Join the states of the alternative `traces`, and return their bodies."""
        bodies, selector = [trace.body for trace in traces], None
        for name in dict.fromkeys(name for trace in traces for name in trace.states):
            states = tuple(trace.states.get(name, self._states.get(name)) for trace in traces)
            live_states: list[State] = [state for state in states if state is not None]
            base_state, *other_states = live_states or [None]
            known_states = [state for state in other_states if isinstance(state, KnownBits)]
            if all(state == base_state for state in other_states):
                self.set_state(name, base_state)
            elif isinstance(base_state, KnownBits) and len(known_states) == len(other_states):
                mask = base_state.mask
                for state in known_states:
                    mask &= state.mask & ~(state.pattern ^ base_state.pattern)
                self.set_state(name, KnownBits(mask, base_state.pattern & mask))
            else:
                if selector is None:
                    selector_type = ScalarType("uint", (len(traces) - 1).bit_length())
                    selector = self.allocate_variable(self.make_unique_name("branch"), selector_type)
                    self.set_state(selector.name, KnownBits(0, 0))
                    bodies = [(Store(selector.bits, index), *body) for index, body in enumerate(bodies)]
                alternatives = tuple(base_state if state is None else state for state in states)
                self.set_state(name, Choice(selector, alternatives))
        for trace in traces:
            self._add_written_masks(trace)
        return bodies

    def get_invalidated_states(self, loop_body: Trace) -> dict[str, State]:
        """Return the states that change if every bit that `loop_body` assigns becomes unknown."""
        new_states: dict[str, State] = {}
        for name, written_mask in loop_body.written_masks.items():
            state = self._states.get(name)
            if isinstance(state, KnownBits) and isinstance(loop_body.states.get(name, state), KnownBits):
                if state.mask & written_mask:
                    new_states[name] = KnownBits(state.mask & ~written_mask, state.pattern & ~written_mask)
            elif state is not None and not isinstance(state, UnrepresentableValue):
                new_states[name] = UnrepresentableValue(
                    f"{name!r}, a real variable that a run-time loop assigns"
                )
        return new_states

    def emit_loop(self, loop: Instruction, loop_body: Trace) -> None:
        self._add_written_masks(loop_body)
        self.output.append(loop)

    def _add_written_masks(self, trace: Trace) -> None:
        for name, mask in trace.written_masks.items():
            self._written_masks[name] |= mask

    def _get_register_state(self, name: str) -> KnownBits:
        if not isinstance(state := self._states.get(name), KnownBits):
            raise UnsupportedText(f"the bits of {name!r} depend on a real `input` or on timing")
        return state

    def _get_known_bits(self, variable: Variable) -> KnownBits:
        if variable.name:
            return self._get_register_state(variable.name)
        mask = pattern = 0
        for offset, (name, index) in enumerate(variable.bits):
            state = self._get_register_state(name)
            mask |= (state.mask >> index & 1) << offset
            pattern |= (state.pattern >> index & 1) << offset
        return KnownBits(mask, pattern)

    def _read_bits(self, variable: Variable, known_bits: KnownBits) -> Integer:
        bit_width, is_signed = len(variable.bits), variable.type.kind == "int"
        if not (unknown_mask := (1 << bit_width) - 1 & ~known_bits.mask):
            return wrap_integer(known_bits.pattern, bit_width, is_signed=is_signed)
        num_bits = (unknown_mask | known_bits.pattern).bit_length()
        return Word(Read(variable.bits[:num_bits]), num_bits, is_signed and num_bits == bit_width)
