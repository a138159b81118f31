"""Serialization and parsing of stored records, which may be corrupt or untrusted."""

import json
import re
from functools import cache
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from qcross.cases import plugins
from qcross.errors import BadInput
from qcross.records.findings import Finding
from qcross.records.priorities import estimate_priority

_FINDING_ID_PATTERN = re.compile("[0-9a-z]{1,64}")


@cache
def _get_adapter(record_type: type) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)


def serialize_record(record: object, exclude: set[str] | None = None) -> str:
    """Return `record` as JSON. A renamed field has its released key as an alias."""
    record_type: type = type(record)
    return _get_adapter(record_type).dump_json(record, by_alias=True, exclude=exclude).decode()


def parse_record[Record](record_type: type[Record], text: str | bytes, location: object) -> Record:
    try:
        return cast("Record", _get_adapter(cast("type", record_type)).validate_json(text))
    except ValidationError as error:
        raise BadInput(f"{location} is corrupt: {format_validation_error(error, max_depth=3)}.") from None


def format_validation_error(error: ValidationError, max_depth: int | None = None) -> str:
    first_error = error.errors()[0]
    return ": ".join([*map(str, first_error["loc"][:max_depth]), first_error["msg"]])


def parse_finding(text: str | bytes, location: object) -> Finding:
    """Parse a finding and validate its id and platform names, which are used in file paths."""
    platforms = plugins.load_platforms()  # Platforms define gates that the stored programs use.
    finding = parse_record(Finding, text, location)
    for finding_id in (finding.id, finding.parent_id, *([finding.variant.id] if finding.variant else [])):
        if not _FINDING_ID_PATTERN.fullmatch(finding_id):
            raise BadInput(f"{location} is corrupt: {finding_id[:80]!r} is not a valid finding id.")
    for name in (finding.platform, *finding.script_platforms, *finding.interpreters):
        if name not in platforms:
            raise BadInput(f"Finding {finding.id} in {location} requires the unknown platform {name[:80]!r}.")
    if finding.project not in platforms[finding.platform].projects or not finding.script_platforms:
        raise BadInput(f"{location} is corrupt: {finding.id} has no platform or an unknown project.")
    is_ranked = finding.priority_reason or "priority" in json.loads(text)
    return finding if is_ranked else estimate_priority(finding)
