"""Names a text's gate definitions with identifiers of the SDK that reads it."""

import re
from collections.abc import Callable, Iterable

from qcross.formats.writing.options import SyntaxOptions

SDK_VARIANT = "sdk"
NO_INCLUDE_VARIANT = "sdk-without-include"
"""The text includes no library, so it may define gates with the library's names."""
SDK_VARIANTS = (SDK_VARIANT, NO_INCLUDE_VARIANT)
"""The variants of the option "names" that take their names from `IDENTIFIERS_OPTION`."""
IDENTIFIERS_OPTION = "identifiers"
"""Space-separated names. The planner sets it, and it is not among a step's declared options."""

_WORD_PATTERN = re.compile(r"\w+")


def rename_definitions(
    text: str,
    definitions: Iterable[tuple[str, int, int]],
    syntax: SyntaxOptions,
    is_valid_name: Callable[[str], object],
) -> str:
    """Rename `definitions`, which are (name, parameter count, qubit count), in `text`.

    The counts select the new name, so a definition keeps it while the reducer removes other definitions.
    """
    identifiers = syntax.variants.get(IDENTIFIERS_OPTION, "").split()
    names = list(filter(is_valid_name, identifiers))
    if syntax["names"] not in SDK_VARIANTS or not names:
        return text
    used_names, new_names = set(_WORD_PATTERN.findall(text)), dict[str, str]()
    for old_name, parameter_count, qubit_count in definitions:
        if (name := names[(qubit_count + 3 * parameter_count) % len(names)]) not in used_names:
            new_names[old_name] = name
            used_names.add(name)
    return _WORD_PATTERN.sub(lambda match: new_names.get(match[0], match[0]), text)
