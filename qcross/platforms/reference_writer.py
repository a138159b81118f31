"""Steps that write a program with QCross's own writers, to test an SDK's reader alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Unpack

from qcross.formats.errors import UnsupportedText
from qcross.formats.writing.options import DEFAULT_VARIANT, Language, SyntaxOptions
from qcross.platforms import Contract, Options, Writer
from qcross.platforms.step_builders import StepFields
from qcross.program import Bit, Program
from qcross.program.features import get_gate_features

DEFAULT_VARIANT_WEIGHT = 5
"""The sampling weight of an option's default relative to its variants, so that failures rarely mask each other."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ReferenceWriter(Writer):
    language: Language
    unsupported: frozenset[str]
    fixed_options: Mapping[str, str]

    def write_text(self, program: Program, options: Options) -> str:
        syntax = SyntaxOptions({**self.fixed_options, **options}, self.unsupported)
        return self.language.write_program(program, syntax)

    def get_unsupported_reason(self, program: Program, options: Options) -> str | None:
        try:
            self.write_text(program, options)
        except UnsupportedText as error:
            return error.cause
        return None


def make_reference_writer(
    language: Language,
    *,
    include: str = "",
    exclude: str = "",
    unsupported: str = "",
    fixed_options: Mapping[str, str] | None = None,
    name: str = "",
    format: str = "",
    rename_bit: Callable[[Bit], Bit] | None = None,
    **fields: Unpack[StepFields],
) -> ReferenceWriter:
    """Return a step that writes the subset of `language` that one reader supports.

    `include` and `exclude` select options, or variants as in "comments=block". `unsupported` is as in
    `SyntaxOptions`. All three are space-separated. `fixed_options` gives the variants that the reader requires.
    """
    includes = set(include.split() or language.options)
    excludes = {*exclude.split(), *(fixed_options or ())}
    options = {}
    for option, variants in language.options.items():
        selectors = {variant: {option, f"{option}={variant}"} for variant in variants}
        choices = [name for name, keys in selectors.items() if keys & includes and not keys & excludes]
        if choices:
            options[option] = (DEFAULT_VARIANT,) * DEFAULT_VARIANT_WEIGHT * len(choices) + tuple(choices)
    syntax = SyntaxOptions(unsupported=frozenset(unsupported.split()))
    defaults: StepFields = {
        "relation": "text-import",
        "options": options,
        "check_precondition": lambda program, choices: step.get_unsupported_reason(program, choices),
        "contract": Contract(per_gate_tolerance=1e-9),
        "gates": get_gate_features(*language.get_supported_gates(syntax))
        if language.get_supported_gates
        else None,
    }
    fields["rejects"] = language.rejects | fields.get("rejects", frozenset())
    step: ReferenceWriter = ReferenceWriter(
        name or f"our {language.title}",
        format=format or language.format,
        is_builtin=True,
        rename_bit=rename_bit,
        language=language,
        unsupported=frozenset(unsupported.split()),
        fixed_options=fixed_options or {},
        **defaults | fields,
    )
    return step
