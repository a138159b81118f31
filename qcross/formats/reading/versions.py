import re
from collections.abc import Mapping

from qcross.errors import TextError
from qcross.formats.errors import InvalidText, UnsupportedText
from qcross.formats.reading.statements import QasmResult, read_program, remove_comments
from qcross.program import Block, Body, Instruction, Operation, Program
from qcross.program.editing import edit_body

_HEADER_PATTERN = re.compile(r"\s*OPENQASM\s+(\d+)", re.IGNORECASE)
_SUFFIX_VERSIONS = {".qasm2": 2, ".qasm3": 3}


def read_detected_version(text: str, suffix: str, values: Mapping[str, float]) -> QasmResult:
    """Read `text` as the version in its header, else that of `suffix`, else the version that accepts it."""
    if header := _HEADER_PATTERN.match(remove_comments(text)):
        return read_program(text, 2 if header[1] == "2" else 3, values)
    texts = {2: f"OPENQASM 2.0; {text}", 3: text}
    if version := _SUFFIX_VERSIONS.get(suffix, 0):
        return read_program(texts[version], version, values)
    results: list[QasmResult] = []
    errors: list[TextError] = []
    for version in (3, 2):
        try:
            results.append(read_program(texts[version], version, values))
        except (InvalidText, UnsupportedText) as error:
            errors.append(error)
    if not results:  # Report the error with the highest line number.
        raise max(errors, key=lambda error: error.line or 0)
    if not errors and not _are_equal_up_to_phase(results[0].program, results[1].program):
        raise UnsupportedText(
            "the text has no version header, and OpenQASM 2 and 3 read it differently; "
            "begin it with `OPENQASM 2.0;` or `OPENQASM 3.0;`"
        )
    return results[0]


def _are_equal_up_to_phase(left: Program, right: Program) -> bool:
    """Compare the programs without `gphase`. The versions' `U` differ by a phase that needs a modifier to observe."""

    def flatten_node(node: Instruction) -> Body:
        if isinstance(node, Block):
            return node.body
        return () if isinstance(node, Operation) and node.name == "gphase" else (node,)

    return edit_body(left.operations, flatten_node) == edit_body(right.operations, flatten_node)
