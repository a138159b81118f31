"""Issue drafts that follow the upstream project's issue template. This module posts nothing.

A platform's template holds only headings; `_build_template_context` supplies the content.
"""

import platform as host_platform
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2

from qcross.cases import plugins
from qcross.escaping import to_single_line
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Project
from qcross.platforms.rendering import get_jinja_environment
from qcross.records.findings import Finding
from qcross.records.report_titles import get_report_title
from qcross.report.draft_listings import format_output, format_script
from qcross.report.draft_locations import describe_location
from qcross.report.expectations import describe_expected_behavior
from qcross.report.labels import describe_reliability
from qcross.report.markdown import (
    escape_markdown,
    format_code_span,
    format_link,
    format_prose,
)
from qcross.report.observations import describe_actual_behavior
from qcross.report.script_excerpts import is_check_omitted
from qcross.store import FindingEntry, ReviewStatus

DEFAULT_TEMPLATE = "default_issue.md.j2"
MAX_TITLE_LENGTH = 200
MAX_RELATED_FINDINGS = 8

_STATUS_WARNINGS = {
    ReviewStatus.KNOWN: "This is already known upstream, so a new report would be a duplicate.",
    ReviewStatus.REPORTED: "This is already reported, so a new report would be a duplicate.",
    ReviewStatus.DUPLICATE_OF: "This is marked as a duplicate.",
    ReviewStatus.BY_DESIGN: "This is marked as intended behaviour.",
    ReviewStatus.FIXED: "This is marked as fixed. Check it on the newest release.",
}


@dataclass(frozen=True)
class IssueDraft:
    project: Project
    title: str
    body: str
    """Markdown that starts with the warnings."""
    warnings: tuple[str, ...]
    advice: tuple[str, ...]
    """For the reporter alone: the project's policies, and what the draft lacks."""
    search_url: str

    def format_command(self, body_file: Path) -> str:
        """Return the shell command that files this draft with the body in `body_file`."""
        options = ["--repo", self.project.repository, "--title", self.title]
        return shlex.join(["gh", "issue", "create", *options, "--body-file", str(body_file)])


def build_draft(entry: FindingEntry, related_entries: Sequence[FindingEntry] = ()) -> IssueDraft:
    """`related_entries` are those of `entry.related_ids`."""
    finding, project, reference = entry.finding, entry.finding.upstream_project, entry.mark.reference
    warnings = []
    if reason := finding.unconfirmed_reason:
        warnings.append(f"This is only a suspect, not a confirmed finding: {format_code_span(reason)}")
    if warning := _STATUS_WARNINGS.get(entry.mark.status):
        warnings.append(warning + (f" See {format_code_span(reference)}." if reference else ""))
    context = _build_template_context(entry, related_entries)
    text = _load_template(finding.platform, project.issue_template).render(context)
    body = "".join(f"> **Before you file:** {warning}\n\n" for warning in warnings) + text.strip() + "\n"
    title = (project.title_prefix + to_single_line(get_report_title(finding)))[:MAX_TITLE_LENGTH]
    advice = (*_generate_advice(entry), *project.filing_advice)
    return IssueDraft(project, title, body, tuple(warnings), advice, _build_search_url(finding))


def _generate_advice(entry: FindingEntry) -> Iterator[str]:
    finding = entry.finding
    if finding.missing_feature:
        yield "The SDK says that this is not implemented, so a feature request may suit it better."
    if finding.deprecation_warnings:
        yield "The script uses deprecated API. Check whether its replacement has the bug too."
    if entry.related_ids:
        yield f"Consider one tracking issue for this finding and {', '.join(entry.related_ids)}."
    if not finding.release_history:
        yield f"qcross bisect {finding.id} adds the affected releases to the draft."


@cache
def _load_template(platform: str, name: str) -> jinja2.Template:
    platform_environment = get_jinja_environment(plugins.load_platforms()[platform])
    assert platform_environment.loader is not None
    loader = jinja2.ChoiceLoader([platform_environment.loader, jinja2.PackageLoader("qcross.report")])
    return platform_environment.overlay(loader=loader).select_template([name, DEFAULT_TEMPLATE])


def _build_template_context(entry: FindingEntry, related_entries: Sequence[FindingEntry]) -> dict[str, Any]:
    finding = entry.finding
    packages = _select_packages(finding)
    reliability = describe_reliability(finding)
    subject = "A longer script, which also checks the output," if is_check_omitted(finding) else "The script"
    reliability = f"{subject} {reliability}." if finding.total_runs else f"{subject} was {reliability}."
    sections = {
        "actual_behavior": describe_actual_behavior(finding),
        "analysis": _join_paragraphs(describe_location(finding), *map(escape_markdown, entry.notes)),
        "reliability": reliability,
        "context": _join_paragraphs(
            escape_markdown(finding.release_history),
            _describe_deprecation(finding),
            _describe_related_reports(finding, related_entries),
        ),
        "disclosure": "A fuzzer, QCross, found and reduced this case, and drafted this report.",
    }
    return sections | {
        "description": _join_paragraphs(*sections.values()),
        "script": format_script(finding),
        "output": format_output(finding),
        "expected_behavior": describe_expected_behavior(finding),
        "python_version": packages.pop("python", "unknown"),
        "packages": packages,
        "operating_system": {"Darwin": "macOS"}.get(host_platform.system(), host_platform.system()),
    }


def _select_packages(finding: Finding) -> dict[str, str]:
    """Omit the SDKs that took part in the case, but that the script does not import."""
    own_packages, other_packages = set[str](), set[str]()
    script_platforms = finding.script_platforms[:1] if is_check_omitted(finding) else finding.script_platforms
    for name, platform in plugins.load_platforms().items():
        is_used = name in (finding.platform, *script_platforms)
        (own_packages if is_used else other_packages).update(
            item.package for item in platform.projects.values()
        )
    unused_packages = other_packages - own_packages
    return {
        name: to_single_line(text) for name, text in finding.versions.items() if name not in unused_packages
    }


def _join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


def _describe_deprecation(finding: Finding) -> str:
    if not finding.deprecation_warnings:
        return ""
    first_sentence = re.split(r"(?<=\.) (?=[A-Z(]|\w+[A-Z])", finding.deprecation_warnings[0])[0]
    return f"The script uses deprecated API: {format_code_span(first_sentence)}"


def _describe_related_reports(finding: Finding, related_entries: Sequence[FindingEntry]) -> str:
    """List the siblings with the same symptom by title, because their ids mean nothing upstream."""
    items = [
        f"- {format_prose(title)}{_format_report_link(related_entry)}"
        for related_entry in related_entries
        if related_entry.mark.status
        not in (ReviewStatus.BY_DESIGN, ReviewStatus.FIXED, ReviewStatus.DUPLICATE_OF)
        and _get_symptom(related_entry.finding) == _get_symptom(finding)
        and (title := get_report_title(related_entry.finding)) != get_report_title(finding)
    ]
    items = list(dict.fromkeys(items))[:MAX_RELATED_FINDINGS]
    return "\n".join(["Similar failures, which this report does not cover:", "", *items]) if items else ""


def _get_symptom(finding: Finding) -> tuple[FailureKind, str]:
    """Return the failure kind and, for a crash, the text without digits of the error message and stderr."""
    is_crash = finding.failure_kind is FailureKind.CRASH
    return finding.failure_kind, re.sub(r"\d+", "", finding.message + finding.stderr) if is_crash else ""


def _format_report_link(entry: FindingEntry) -> str:
    reference = entry.mark.reference
    return f" ({format_link('report', reference)})" if reference.startswith("https://") else ""


def _build_search_url(finding: Finding) -> str:
    """Return a search of open and closed issues. It has at most two terms, because longer queries return no results."""
    search_terms = re.findall(r"\w+", finding.component.partition("(")[0])[-1:]
    if finding.failure_kind is FailureKind.CRASH:
        search_terms += re.findall(r"^\w+(?=:)", finding.message)
    query = urlencode({"q": " ".join(["is:issue", *search_terms])})
    return f"https://github.com/{finding.upstream_project.repository}/issues?{query}"
