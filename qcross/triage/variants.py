"""Variants: failures with one id that differ enough to be confirmed and localized separately. See docs/grouping.md."""

import re
from collections import defaultdict
from collections.abc import Iterable

from qcross.cases.policy import Trigger
from qcross.platforms.known_bugs import compute_id
from qcross.program import Program
from qcross.records.findings import VARIANT_SUFFIX_LENGTH, Variant
from qcross.runtime.protocol import SdkError
from qcross.triage.localization import FaultLocation
from qcross.triage.naming import is_deliberate_error
from qcross.triage.signatures import get_module_owners
from qcross.triage.trigger_conditions import INCIDENTAL_FEATURES, TriggerConditions

MAX_VARIANT_COUNT = 4
"""Further variants of a finding are only counted as hits."""

_ARGUMENT_MISMATCH_PATTERN = re.compile(r"[\w.<>]+\(\) (got|missing|takes) ")
_FORWARDING_FUNCTION_PATTERN = re.compile(r"\.(__call__|<locals>\.\w*wrap\w*)$")


class VariantIndex:
    """The variants of each finding that are confirmed already."""

    def __init__(self) -> None:
        self._variant_ids = defaultdict[str, set[str]](set)

    def add_trigger(self, trigger: Trigger) -> None:
        if trigger.variant_id:
            self._variant_ids[trigger.finding].add(trigger.variant_id)

    def is_additional(self, variant: Variant) -> bool:
        """Return whether the finding of `variant` has other variants, and `variant` is to be confirmed too."""
        variant_ids = self._variant_ids[variant.parent_id]
        return 0 < len(variant_ids) < MAX_VARIANT_COUNT and variant.id not in variant_ids


def create_variant(finding_id: str, error: SdkError | None, features: Iterable[str] = ()) -> Variant:
    crash_site, sorted_features = _find_crash_site(error) if error else "", tuple(sorted(features))
    suffix = compute_id(crash_site, *sorted_features)[:VARIANT_SUFFIX_LENGTH]
    return Variant(finding_id + suffix, finding_id, crash_site, sorted_features)


def create_program_variant(
    finding_id: str, location: FaultLocation, conditions: TriggerConditions, program: Program
) -> Variant:
    error = location.failure.error
    if error is None:
        return create_variant(finding_id, None, get_variant_features(program))
    # A pass rejects the bad output of any earlier pass with one statement, so the line does not identify the bug.
    is_shared = location.is_in_pass and is_deliberate_error(error)
    return create_variant(finding_id, error, conditions.identifying_features if is_shared else ())


def get_variant_features(program: Program) -> frozenset[str]:
    return program.features - INCIDENTAL_FEATURES - {"measure"}


def _find_crash_site(error: SdkError) -> str:
    """Return the innermost SDK line. Mismatched arguments come from the caller of a function that forwards them."""
    module_owners = get_module_owners()
    frames = [frame for frame in error.frames if frame.package in module_owners and not error.is_timeout]
    if error.type == "TypeError" and _ARGUMENT_MISMATCH_PATTERN.match(error.message):
        frames = [frame for frame in frames if not _FORWARDING_FUNCTION_PATTERN.search(frame.function)]
    return f"{frames[-1].file}:{frames[-1].line}" if frames else ""
