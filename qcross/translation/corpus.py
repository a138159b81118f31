from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from qcross.errors import BadInput, UntranslatableError
from qcross.lowering.memory import normalize_memory
from qcross.lowering.unrolling import unroll_program
from qcross.program import Program
from qcross.translation.files import ReadOptions, expand_paths, read_source
from qcross.translation.width import narrow_source

MAX_QUBITS = 1_000
"""This can exceed the steps' limits, because a case uses a subset of a seed's qubits."""
MAX_TOTAL_OPERATIONS = 100_000
"""The corpus is stored with the campaign and sent to every worker."""


def read_corpus(
    paths: Iterable[Path], options: ReadOptions, log: Callable[[str], None]
) -> tuple[Program, ...]:
    """Return the distinct programs in `paths`. An unusable file is passed to `log` and skipped."""
    programs: dict[Program, None] = {}
    remaining_operations = MAX_TOTAL_OPERATIONS
    for path in expand_paths(paths, lambda path, reason: log(f"Skipped {path}: {reason}.")):
        try:
            program = _read_seed(path, options)
            if program.size > remaining_operations:
                raise BadInput(f"{path}: the corpus would exceed {MAX_TOTAL_OPERATIONS:,} operations.")
        except BadInput as error:
            log(f"Skipped {error}")
            continue
        remaining_operations -= 0 if program in programs else program.size
        programs[program] = None
    if not programs:
        raise BadInput(f"--corpus matches no usable circuit in {', '.join(map(str, paths))}.")
    log(f"The corpus has {len(programs)} distinct circuit{'s' * (len(programs) > 1)}.")
    return tuple(programs)


def _read_seed(path: Path, options: ReadOptions) -> Program:
    source = narrow_source(read_source(path, options), MAX_QUBITS)
    try:
        program = normalize_memory(unroll_program(source.program), lambda _: None).program
    except UntranslatableError as error:
        raise BadInput(f"{path}: a seed cannot have {error}.") from None
    return replace(program, qubit_registers=())
