from collections.abc import Mapping

from qcross.errors import TooLarge
from qcross.formats.errors import UnsupportedText
from qcross.formats.quil import registry  # noqa: F401 - it registers Quil's gates.
from qcross.formats.quil.lowering import lower_program
from qcross.formats.quil.memory import get_symbol_name
from qcross.formats.quil.parser import parse_program
from qcross.limits import NESTING_LIMIT_MESSAGE, check_wire_count
from qcross.program import Program
from qcross.program.codec import from_data


def read_program_with_notes(text: str, values: Mapping[str, float]) -> tuple[Program, tuple[str, ...]]:
    """Return the program and notes on how `text` was interpreted. `values` maps symbol names to values."""
    try:
        tree = parse_program(text)
        names = {symbol_name.partition("[")[0] for symbol_name in values}
        region_values = {
            name: [values.get(get_symbol_name(item, i), 0.0) for i in range(check_wire_count(item.length))]
            for name, item in tree.declarations.items()
            if name in names
        }
        program_data = lower_program(tree, region_values, is_user_input=True)
    except RecursionError:
        raise TooLarge(NESTING_LIMIT_MESSAGE) from None
    except OverflowError:
        raise UnsupportedText("a number beyond the range of a 64-bit REAL is unsupported") from None
    check_wire_count(sum(register["size"] for register in program_data["registers"]))
    return from_data(program_data), tuple(tree.notes)
