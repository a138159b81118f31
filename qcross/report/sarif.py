"""The SARIF 2.1.0 log of a campaign with `--base`, from which code scanning annotates a pull request."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from qcross.escaping import to_single_line
from qcross.records.changes import SourceChanges
from qcross.records.report_titles import get_report_title
from qcross.report.labels import describe_outcome
from qcross.store import FindingEntry
from qcross.store.change_review import ChangeReview

SARIF_FILENAME = "results.sarif"
MAX_UNREACHED_COUNT = 200

_RULES = {
    "regression": ("error", "A script passes before the change and fails after it."),
    "suspect": ("warning", "A check fails only after the change, but the failure is not confirmed as a bug."),
    "unreached": ("note", "No checked case reached this changed statement."),
}
"""The level and description of each rule."""


def render_sarif(review: ChangeReview) -> str:
    unreached = [
        item for item in review.iter_statements() if item.statement.starts_block and not item.case_count
    ]
    results = [
        *(_describe_finding("regression", entry, review) for entry in review.regressions),
        *(_describe_finding("suspect", entry, review) for entry in review.suspects),
        *(
            _create_result(
                "unreached", _RULES["unreached"][1], [_create_location(item.path, item.statement.line)]
            )
            for item in unreached[:MAX_UNREACHED_COUNT]
        ),
    ]
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for name, (level, text) in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "QCross", "version": version("qcross"), "rules": rules}},
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _describe_finding(rule: str, entry: FindingEntry, review: ChangeReview) -> dict[str, Any]:
    finding, changes = entry.finding, review.changes.get(entry.finding.platform, SourceChanges())
    # Code scanning rejects a result without a location, and native code has no file in the repository.
    positions = [(location.file, location.line) for location in finding.locations if location.line]
    positions = positions or [(f"{finding.upstream_project.modules[0]}/__init__.py", 1)]
    locations = [_create_location(changes.get_repository_path(file), line) for file, line in positions]
    title = f"{finding.id}: {to_single_line(get_report_title(finding))}"
    text = "\n".join(filter(None, (title, finding.unconfirmed_reason, describe_outcome(finding))))
    result = _create_result(rule, text, locations) | {"partialFingerprints": {"findingId/v1": finding.id}}
    if rule == "regression" and not entry.is_new:
        result["suppressions"] = [{"kind": "external", "justification": f"Marked {entry.mark.status}."}]
    return result


def _create_result(rule: str, text: str, locations: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "ruleId": rule,
        "level": _RULES[rule][0],
        # In a SARIF message, `[text](target)` is a link.
        "message": {"text": text.replace("\\", "\\\\").replace("[", r"\[").replace("]", r"\]")},
        "locations": locations[:1],
        "relatedLocations": [{"id": index, **location} for index, location in enumerate(locations[1:], 1)],
    }


def _create_location(path: str, line: int) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": line}}}
