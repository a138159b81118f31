import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from qcross.cases.call_sequence import make_default_call
from qcross.errors import BadInput, TextError, UntranslatableError
from qcross.lowering.memory import Readout, format_list, normalize_memory, sanitize_names
from qcross.lowering.sweeps import merge_runs
from qcross.lowering.unrolling import unroll_program
from qcross.platforms import Platform
from qcross.platforms.rendering import format_number, render_template
from qcross.platforms.scripts import assemble_script, split_imports
from qcross.platforms.translation_config import MAX_STATEVECTOR_QUBITS
from qcross.program.features import NAME_FEATURES
from qcross.program.instructions import get_qubits
from qcross.translation.bindings import check_bound_names
from qcross.translation.files import CircuitSource
from qcross.translation.gates import GateRewriter, check_angles_defined

_PRINT_COUNTS = 'import json\nprint(json.dumps(dict(sorted(counts.items())), separators=(",", ":")))'
_LARGE_STATE_QUBITS = 26
"""At this width, a state vector takes 1 GB, at 16 bytes per amplitude."""


@dataclass(frozen=True)
class Translation:
    source: CircuitSource
    platform: Platform
    readout: Readout
    notes: tuple[str, ...]
    value_sets: tuple[Mapping[str, float], ...] = ()
    """If not empty, the script runs `readout` once with each value set."""
    later_runs: tuple[Readout, ...] = ()
    """Runs that differ from `readout` in more than their angles."""

    def render_script(self, shots: int, seed: int | None = None) -> str:
        readouts = (self.readout, *self.later_runs)
        fragments = [fragment for readout in readouts for fragment in self._render_run(readout, shots, seed)]
        title = f"{self.source.path.name}, translated to {self.platform.display_name} by QCross."
        bit_order = "In the counts that it prints, the first register's first bit is the rightmost."
        docstring = "\n".join([title, "", bit_order, *self.notes, ""])
        return assemble_script(self._wrap_in_loop(fragments) if self.value_sets else fragments, docstring)

    def _wrap_in_loop(self, fragments: list[str]) -> list[str]:
        assert self.platform.translation
        format_value, header = self.platform.translation.value_format.format, "for values in [\n"
        for values in self.value_sets:
            items = (f'"{name}": {format_value(format_number(value))}' for name, value in values.items())
            header += f"    {{{', '.join(items)}}},\n"
        imports, bodies = zip(*map(split_imports, fragments), strict=True)
        body = re.sub(r"(?m)^values = .*\n", "", "\n\n".join(bodies), count=1)
        loop = f"{header}]:\n{textwrap.indent(body, '    ')}"
        return ["\n".join(line for lines in imports for line in lines), loop]

    def _render_run(self, readout: Readout, shots: int, seed: int | None) -> list[str]:
        program, platform = readout.program, self.platform
        context = {
            "program": program,
            "digits": readout.digits,
            "active_qubits": sorted(get_qubits(program.operations)),
            "max_statevector_qubits": MAX_STATEVECTOR_QUBITS,
            "shots": shots,
            "seed": seed,
        }
        build_script = make_default_call(platform, platform.build.name).render_source(program)
        run_script = render_template(platform, '{% include "translation.py.j2" %}', context)
        return [build_script, run_script, _PRINT_COUNTS]


def translate_runs(source: CircuitSource, platform: Platform, values: Mapping[str, float]) -> Translation:
    """Translate every run of `source`. Raise `BadInput` if `source.untranslatable` is not empty."""
    if source.untranslatable:
        raise BadInput(f"{source.path}: a translation cannot preserve {'; '.join(source.untranslatable)}.")
    sources = (replace(source, program=program) for program in source.runs or (source.program,))
    translations = [translate_source(run_source, platform, values) for run_source in sources]
    first_translation, readouts = translations[0], [translation.readout for translation in translations]
    if len(readouts) == 1 or (values and len(set(readouts)) == 1):
        return first_translation
    notes = tuple(dict.fromkeys(note for translation in translations for note in translation.notes))
    notes += (f"The source has {len(readouts)} runs. The script prints one line of counts per run.",)
    if sweep := merge_runs(readouts):
        with suppress(UntranslatableError):  # The platform may support a gate only with constant angles.
            _check_build_support(sweep.readout, platform)
            return replace(first_translation, readout=sweep.readout, value_sets=sweep.value_sets, notes=notes)
    return replace(first_translation, later_runs=tuple(readouts[1:]), notes=notes)


def translate_source(
    source: CircuitSource, platform: Platform, values: Mapping[str, float] | None = None
) -> Translation:
    """Translate `source.program` with the symbol `values`. Raise `BadInput` if `platform` cannot express it."""
    try:
        return _build_translation(source, platform, values or {})
    except UntranslatableError as error:
        reason = f"a script for {platform.display_name} cannot express {error}"
    except TextError as error:
        reason = str(error).rstrip(".")
    except RecursionError:
        reason = f"its branches are nested too deeply for {platform.display_name}"
    raise BadInput(f"{source.path}: {reason}.")


def _build_translation(source: CircuitSource, platform: Platform, values: Mapping[str, float]) -> Translation:
    if not (config := platform.translation):
        raise BadInput(f"{platform.display_name} does not support translation.")
    notes = dict.fromkeys(source.notes)
    symbols = [symbol.name for symbol in source.program.symbols]
    check_bound_names([source], values)
    bound_names = set(values).union(*source.value_sets)
    add_note = notes.setdefault
    readout = normalize_memory(unroll_program(source.program), add_note)
    zero_names = (symbol.name for symbol in readout.program.symbols if not symbol.value)
    if unbound_names := [name for name in zero_names if name not in bound_names]:
        add_note(f"Unbound symbols are 0 unless set in `values` or by --bind: {format_list(unbound_names)}.")
    use_lowercase = config.lowercase_symbols
    readout = sanitize_names(readout, config.reserved_names, values, add_note, lowercase=use_lowercase)
    if symbols:
        check_angles_defined(readout.program)
    rewriter = GateRewriter(platform.capabilities - config.avoided_gates, add_note)
    final_readout = config.legalize_readout(
        Readout(rewriter.rewrite_program(readout.program), readout.digits)
    )
    _check_build_support(final_readout, platform)
    if (qubit_count := config.count_state_qubits(final_readout.program)) >= _LARGE_STATE_QUBITS:
        size = _format_state_size(qubit_count)
        add_note(f"The script can need {size} of memory or more, for a state of 2^{qubit_count} amplitudes.")
    return Translation(source, platform, final_readout, tuple(notes))


def _format_state_size(qubit_count: int) -> str:
    unit_index, exponent = divmod(qubit_count - _LARGE_STATE_QUBITS, 10)
    units = ("GB", "TB", "PB")
    return f"{1 << exponent} {units[unit_index]}" if unit_index < len(units) else f"2^{qubit_count + 4} bytes"


def _check_build_support(readout: Readout, platform: Platform) -> None:
    program, build_step = readout.program, platform.build
    # Every build step either supports these features or can safely ignore them.
    features = program.features - platform.capabilities - {"qubit-registers", "odd-name", "unwritten-bit"}
    if features := (features - NAME_FEATURES) | build_step.get_unsupported_features(program.features):
        names = sorted(features - {"jump", "loop-index"})
        raise UntranslatableError(" or ".join(f"`{name}`" for name in names))
    if reason := build_step.check_precondition and build_step.check_precondition(program, {}):
        raise UntranslatableError(reason.removeprefix("cannot express "))
