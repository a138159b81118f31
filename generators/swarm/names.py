"""Samples names for registers, keys, symbols and blocks that collide with an SDK's or hold special characters."""

from collections import defaultdict
from dataclasses import replace

from qcross.program import Block, Body, Instruction
from qcross.program.features import is_odd_symbol_name

from .config import SwarmConfig

SPECIAL_NAMES = (
    *("a b", " a", "a ", "a\tb", "a\nb", "a-b", "a-1", "a.b", "a+b", "a*b", "a/b", "a//b", "a,b", "a;b", "a=b"),
    *("a'", 'a"b', "a\\b", "#a", "$0", "%a", "@a", "a[0]", "a[10]", "a(0)", "{a}", "<a>", "0", "1a", "1e3", "-a"),
    *("θ", "θ_1", "π", "größe", "a²", "a₁", "名前", "ﬁ", "\U0001d703"),
)  # fmt: skip
"""Separators, operators, quotes, leading digits, and characters whose UTF-8 or normalized form has another length."""
_SUFFIXES = ("0", "1", "_0", "_a", "x")
"""A suffix makes an identifier a prefix of the name, which a lexer or a `startswith` test may mistake for it."""
_SUFFIX_PROBABILITY = 0.15


class NameSampler:
    """Samples one program's names. They are all of one kind, so that a reduced program has only that kind."""

    def __init__(self, config: SwarmConfig) -> None:
        self._rng, self._identifiers = config.rng, config.identifiers
        self._has_special_names = "special-characters" in config
        self._used_names: set[str] = set()

    def sample_name(self) -> str:
        """Return a name that was not returned before, or "" if the sampled one was."""
        rng = self._rng
        name = rng.choice(SPECIAL_NAMES if self._has_special_names else self._identifiers)
        name += rng.choice(_SUFFIXES) if rng.random() < _SUFFIX_PROBABILITY else ""
        is_new = name not in self._used_names
        self._used_names.add(name)
        return name if is_new else ""

    def sample_symbol_name(self) -> str:
        """Like `sample_name`, but never return a name that a loop index or a rewrite's symbol may have."""
        return name if is_odd_symbol_name(name := self.sample_name()) else ""


def name_blocks(body: Body, sampler: NameSampler) -> Body:
    """Name each block of `body` that is under no modifier: an SDK may control or invert a gate by its name.

    Equal blocks get one name and different blocks different names, as a definition in OpenQASM or Quil requires.
    """
    gate_names = defaultdict[Instruction, str](sampler.sample_name)

    def name_node(node: Instruction) -> Instruction:
        if isinstance(node, Block) and node.modifiers:
            return node
        new_node = node.with_bodies(tuple(map(name_node, child)) for child in node.bodies)
        return replace(new_node, gate_name=gate_names[node]) if isinstance(new_node, Block) else new_node

    return tuple(map(name_node, body))
