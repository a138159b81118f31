"""The identifiers of an installed SDK, and their use in the text that QCross writes for its readers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from qcross.formats.writing.gate_names import IDENTIFIERS_OPTION, SDK_VARIANT, SDK_VARIANTS
from qcross.platforms import Options, Step
from qcross.platforms.reference_writer import ReferenceWriter

SDK_NAMES_PROBABILITY = 0.15
"""The probability that a reference writer names its gate definitions with the SDK's identifiers."""
_NAMES_PER_TEXT = 12


@dataclass(frozen=True)
class SdkIdentifiers:
    """The result of `qcross.runtime.identifiers.harvest_identifiers` for one platform."""

    names: tuple[str, ...] = ()
    """Each name is repeated in proportion to its sampling weight."""
    included_gates: Mapping[str, list[str]] = field(default_factory=dict)
    """The gates that each bundled include file declares, by file name."""

    def sample_writer_options(self, step: Step, rng: Random) -> Options:
        """Return options that make `step` define gates with these names, or no options for most calls."""
        variants = [variant for variant in step.options.get("names", ()) if variant in SDK_VARIANTS]
        if not (self.names and isinstance(step, ReferenceWriter) and variants):
            return {}
        if rng.random() >= SDK_NAMES_PROBABILITY:
            return {}
        variant = rng.choice(variants)
        included_gates = self.included_gates.get(step.language.include_file, ())
        # A text must not define a gate again that the SDK's copy of its include file declares.
        declared_names = included_gates if variant == SDK_VARIANT else ()
        names = (name for name in rng.choices(self.names, k=_NAMES_PER_TEXT) if name not in declared_names)
        return {"names": variant, IDENTIFIERS_OPTION: " ".join(names)}
