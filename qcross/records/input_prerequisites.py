"""The prerequisites of a test input: everything in it that an ordinary program or call would not have."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bloqs import GATES
from qcross.cases import Call, TestInput
from qcross.platforms import Platform, Reader, Writer
from qcross.platforms.usage import Rarity, matches_name
from qcross.program import Angle, Block, Formula, Instruction, Operation, Program, Symbol, walk
from qcross.program.features import GATE_PREFIX, STYLE_PREFIX, get_gate_features, get_node_features
from qcross.program.instructions import get_reads, get_written_bits

COMMON, UNCOMMON, RARE = Rarity


class Prerequisite(NamedTuple):
    description: str
    """A noun phrase in users' terms."""
    rarity: Rarity


EMPTY_BODY = Prerequisite("an empty body", RARE)
EMPTY_CIRCUIT = Prerequisite("an empty circuit", UNCOMMON)
UNMEASURED_CONDITION = Prerequisite("a condition on a bit that is never measured", UNCOMMON)
REDUCTION_ARTIFACTS = (EMPTY_BODY, EMPTY_CIRCUIT, UNMEASURED_CONDITION)
"""Reduction produces these by removing operations, so only a retry shows whether a bug needs them."""

MAX_SMALL_PROGRAM_SIZE = 4
"""A minimal program with more nodes is a pattern that few circuits contain."""
MAX_ORDINARY_CONSTRUCTS = 2
MIN_ANGLE_OFFSET = 1e-3
MAX_ORDINARY_NUMBER = 1e6
MAX_QUOTED_VALUE_LENGTH = 24

_ARITHMETIC_OPERATORS = ("+", "-", "*", "/", "**", "neg")
_COMMON_FEATURES = get_gate_features(
    "id h x y z s sdg t tdg sx p rx ry rz u u3 cx cy cz cp crx cry crz swap rxx ryy rzz ccx cswap barrier reset"
).union(
    {"measure", "mid-measure", "partial-measure", "unwritten-bit", "key", "wide-gate", "channel", "symbol"},
    {"qubit-registers", "inverse", "control"},
    # These only qualify another feature, which has the rarity.
    {"else", "wide-read", "inner-measure", "loop-index", "test-last", "break", "continue"},
)
_CONSTRUCTS = frozenset({"symbol", "control", "inverse", "channel", "block", "if", "for", "while", "switch"})
"""Each is frequent, but few circuits apply more than MAX_ORDINARY_CONSTRUCTS of them to the same operations."""
_STANDARD_GATES = get_gate_features(*GATES)
_FEATURES = {
    "gate:gphase": Prerequisite("a global phase", UNCOMMON),
    "gate:delay": Prerequisite("a delay", UNCOMMON),
    "gate:unitary": Prerequisite("a gate given by its matrix", UNCOMMON),
    "gate:diagonal": Prerequisite("a diagonal gate", UNCOMMON),
    "gate:permutation": Prerequisite("a permutation of qubits", UNCOMMON),
    "gate:pauli": Prerequisite("a Pauli string gate", UNCOMMON),
    "gate:pauli_rotation": Prerequisite("a Pauli rotation", UNCOMMON),
    "gate:prepare": Prerequisite("a state preparation", UNCOMMON),
    "gate:initialize": Prerequisite("an initialization", UNCOMMON),
    "gate:kraus": Prerequisite("a Kraus channel", UNCOMMON),
    "block": Prerequisite("a subcircuit", UNCOMMON),
    "if": Prerequisite("a classical condition", UNCOMMON),
    "for": Prerequisite("a for loop", UNCOMMON),
    "while": Prerequisite("a while loop", UNCOMMON),
    "switch": Prerequisite("a switch", UNCOMMON),
    "expression": Prerequisite("a classical expression", UNCOMMON),
    "formula": Prerequisite("an expression of parameters", UNCOMMON),
    "multi-control": Prerequisite("several controls on one gate", UNCOMMON),
    "open-control": Prerequisite("a control on 0", UNCOMMON),
    "power": Prerequisite("a power of a gate", UNCOMMON),
    "fractional-power": Prerequisite("a fractional exponent", UNCOMMON),
    "invert-mask": Prerequisite("an inverted measurement", UNCOMMON),
    "mid-measure": Prerequisite("a mid-circuit measurement", UNCOMMON),
    "special-characters": Prerequisite("special characters in a name", UNCOMMON),
    "empty-body": EMPTY_BODY,
    "nested": Prerequisite("nested subcircuits or control flow", RARE),
    "jump": Prerequisite("a break or continue", RARE),
    "store": Prerequisite("a classical assignment", RARE),
    "variable": Prerequisite("a classical variable", RARE),
    "qudit": Prerequisite("qudits", RARE),
    "fork": Prerequisite("a multiplexed gate", RARE),
    "stacked-modifiers": Prerequisite("several modifiers on one gate", RARE),
    "rewritten-bit": Prerequisite("two measurements with the same bit or key", RARE),
    "earlier-record": Prerequisite("a condition on an earlier record of a key", RARE),
    "pauli-measure": Prerequisite("a Pauli measurement", RARE),
    "confusion": Prerequisite("a confusion matrix", RARE),
    "loose-bit": Prerequisite("a bit outside any register", RARE),
    "loose-qubit": Prerequisite("a qubit outside any register", RARE),
    "odd-name": Prerequisite("a particular register name", RARE),
    "odd-symbol": Prerequisite("a particular parameter name", RARE),
    "named-block": Prerequisite("a particular gate name", RARE),
}
_COMMON_OPTIONS = "seed shots graph spare basis pick keep paulis"
"""Options that only select the input, such as a device's graph."""
_USUAL_SYNTAX_OPTIONS = "line_ends comments broadcasts formals definitions declarations measurements"
"""The options of QCross's writers whose variants also occur in handwritten files."""


def sum_rarities(prerequisites: Iterable[Prerequisite]) -> int:
    return sum(prerequisite.rarity for prerequisite in prerequisites)


def list_input_prerequisites(test_input: TestInput) -> list[Prerequisite]:
    """Return the prerequisites of the program and the calls, rarest first, without the rarity of the tested API."""
    platform = test_input.calls[0].platform
    prerequisites = [*_iter_program_prerequisites(test_input.program, platform)]
    for call in test_input.calls:
        prerequisites += () if call.only_if_needed else _iter_option_prerequisites(call)
    tested_calls = get_tested_calls(test_input)
    for call in test_input.calls[1 : -len(tested_calls)]:
        if not (call.only_if_needed or isinstance(call.step, Writer)):
            rarity = RARE if call.platform.usage.get_api_rarity(call.step_name) else UNCOMMON
            prerequisites.append(Prerequisite(f"an earlier call of {get_call_label(call)}", rarity))
    return sorted(
        filter(lambda item: item.rarity, dict.fromkeys(prerequisites)), key=lambda item: -item.rarity
    )


def get_tested_calls(test_input: TestInput) -> tuple[Call, ...]:
    """Return the last call, preceded by its writer if it is a reader."""
    return test_input.calls[-2 if isinstance(test_input.calls[-1].step, Reader) else -1 :]


def get_call_label(call: Call) -> str:
    return call.step.component or call.step_name


def list_node_prerequisites(node: Instruction, platform: Platform) -> list[Prerequisite]:
    """Return the prerequisites of `node` itself, without those of its children."""
    prerequisites = [_classify_feature(feature, platform) for feature in get_node_features(node)]
    for modifier in node.modifiers if isinstance(node, Operation | Block) else ():
        if modifier.kind == "power" and modifier.exponent in (0, 1):
            prerequisites.append(Prerequisite(f"the exponent {modifier.exponent:g}", RARE))
    if isinstance(node, Operation):
        prerequisites += filter(None, map(_classify_angle, node.params))
        if node.modifiers and _classify_feature(GATE_PREFIX + node.name, platform).rarity:
            prerequisites.append(Prerequisite("a modifier on that gate", UNCOMMON))
    return [prerequisite for prerequisite in prerequisites if prerequisite.rarity]


def _iter_program_prerequisites(program: Program, platform: Platform) -> Iterator[Prerequisite]:
    implied_features = {"mid-measure"} if "if" in program.features else set()
    yield from (
        _classify_feature(feature, platform) for feature in sorted(program.features - implied_features)
    )
    if len(program.features & _CONSTRUCTS) > MAX_ORDINARY_CONSTRUCTS:
        yield Prerequisite("a combination of several constructs", UNCOMMON)
    written_bits = get_written_bits(program.operations)
    for node in walk(program.operations):
        yield from list_node_prerequisites(node, platform)
        if any(written_bits.isdisjoint(read.bits) for read in get_reads(node)):
            yield UNMEASURED_CONDITION
    if not program.operations:
        yield EMPTY_CIRCUIT
    # A condition needs a measurement, and a wrong result needs a gate and a measurement to be observable.
    if program.size > MAX_SMALL_PROGRAM_SIZE + ("if" in program.features):
        yield Prerequisite(f"a particular sequence of {program.size} operations", UNCOMMON)


def _classify_feature(feature: str, platform: Platform) -> Prerequisite:
    if feature.startswith(GATE_PREFIX):
        description = f"the gate {feature.removeprefix(GATE_PREFIX)}"
        prerequisite = Prerequisite(description, UNCOMMON if feature in _STANDARD_GATES else RARE)
    else:
        description = f"the {feature.removeprefix(STYLE_PREFIX)} form of an operation"
        prerequisite = Prerequisite(description, RARE)
    if feature in _FEATURES:
        prerequisite = _FEATURES[feature]
    elif phrase := (platform.source or platform).phrases.features.get(feature):
        noun = phrase.replace("{a}", "an operation").replace("{}", "operation")
        prerequisite = prerequisite._replace(description=f"{'an' if noun[0] in 'aeioAEIO' else 'a'} {noun}")
    for rarity, patterns in platform.usage.feature_rarities.items():
        if matches_name(patterns, feature):
            return prerequisite._replace(rarity=rarity)
    return prerequisite._replace(rarity=COMMON) if feature in _COMMON_FEATURES else prerequisite


def _classify_angle(angle: Angle) -> Prerequisite | None:
    if isinstance(angle, Symbol):
        return None
    if isinstance(angle, Formula):
        if angle.operator not in _ARITHMETIC_OPERATORS:
            return Prerequisite("a function of a parameter", UNCOMMON)
        formulas = (operand for operand in angle.operands if isinstance(operand, Formula))
        return next(filter(None, map(_classify_angle, formulas)), None)
    if not math.isfinite(angle) or abs(angle) > 4 * math.pi:
        return Prerequisite("a very large angle", RARE)
    offset = abs(math.remainder(angle, math.pi / 4))
    if 0 < abs(angle) < MIN_ANGLE_OFFSET:
        return Prerequisite("a very small angle", RARE)
    if 1e-14 < offset < MIN_ANGLE_OFFSET:
        return Prerequisite("an angle very close to a multiple of pi/4", RARE)
    is_full_turn = abs(math.remainder(angle, math.tau)) < MIN_ANGLE_OFFSET
    return Prerequisite("an angle of 0 or a full turn", UNCOMMON if is_full_turn else COMMON)


def _iter_option_prerequisites(call: Call) -> Iterator[Prerequisite]:
    step = call.step
    for name in step.list_non_default_options(call.options):
        if isinstance(step, Writer) and step.is_builtin:
            rarity = UNCOMMON if matches_name(_USUAL_SYNTAX_OPTIONS, name) else RARE
            yield Prerequisite(f"a syntax variant ({name.replace('_', ' ')}: {call.options[name]})", rarity)
        elif not matches_name(f"{_COMMON_OPTIONS} {call.platform.usage.common_options}", name):
            is_extreme = isinstance(value := call.options[name], float) and abs(value) > MAX_ORDINARY_NUMBER
            phrases, keys = call.platform.phrases, (f"{get_call_label(call)}.{name}", name)
            keyword = next(filter(None, map(phrases.keywords.get, keys)), name)
            setting = f"{keyword}={value}" if len(str(value)) <= MAX_QUOTED_VALUE_LENGTH else keyword
            description = next(filter(None, map(phrases.options.get, keys)), f"the option {setting}")
            yield Prerequisite(description, RARE if is_extreme else UNCOMMON)
