from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from qcross.program import Program

DEFAULT_VARIANT = "plain"  # Frozen by the results format.


@dataclass(frozen=True)
class SyntaxOptions:
    """The variant of each option. It applies throughout the text, so it is stable under reduction."""

    variants: Mapping[str, str] = field(default_factory=dict)
    unsupported: frozenset[str] = frozenset()
    """The gates, statements, operators and functions outside the importer's documented support."""

    def __getitem__(self, option: str) -> str:
        return self.variants.get(option, DEFAULT_VARIANT)


@dataclass(frozen=True)
class Language:
    format: str
    title: str
    write_program: Callable[[Program, SyntaxOptions], str]
    """Raises UnsupportedText if the language or the importer cannot represent the program."""
    options: Mapping[str, tuple[str, ...]]
    """Each option's variants, excluding `DEFAULT_VARIANT`."""
    rejects: frozenset[str]
    get_supported_gates: Callable[[SyntaxOptions], set[str]] | None = None
    """None if every gate is supported."""
    include_file: str = ""
    """The gate library that its texts include."""
