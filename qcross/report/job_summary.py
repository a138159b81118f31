"""The Markdown summary of a campaign with `--base`, for a CI job's page or a pull request comment."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qcross.records.changes import SourceChanges, format_entry_site, format_statement_site
from qcross.records.metrics import Metric
from qcross.records.report_titles import get_report_title
from qcross.report.labels import describe_outcome, format_count, format_duration, get_status_label
from qcross.report.markdown import format_code_block, format_code_span, format_prose
from qcross.store import FindingEntry
from qcross.store.change_review import ChangeReview

JOB_SUMMARY_FILENAME = "summary.md"
MAX_ITEM_COUNT = 30
"""Longer lists are truncated, because GitHub rejects a job summary above 1 MiB."""
MAX_SCRIPT_COUNT = 10
MAX_TARGET_COUNT = 3


class Gap(NamedTuple):
    """One kind of thing that the campaign did not test."""

    description: str
    items: list[str]


def describe_changes(changes: SourceChanges) -> str:
    counts = {
        "changed functions": sum(bool(function.statements) for function in changes.functions),
        "changed statements outside functions": sum(map(len, changes.import_time_lines.values())),
        "removed files and functions": len(changes.removed_names),
        "changed native and data files": len(changes.other_files),
        "other packages whose versions differ": len(changes.dependencies),
    }
    texts = [f"{name}: {count:,}" for name, count in counts.items() if count]
    return "; ".join(texts) + "." if texts else "no code differs between the head and the base."


def format_headline(review: ChangeReview) -> str:
    return (
        f"{format_count(len(review.regressions), 'regression')}." if review.regressions else "No regressions."
    )


def format_statement_coverage(review: ChangeReview) -> str:
    case_counts = [item.case_count for item in review.iter_statements()]
    if not case_counts:
        return "No statement in a Python function changed."
    return f"Cases reached {sum(map(bool, case_counts)):,} of {format_count(len(case_counts), 'changed statement')}."


def list_gaps(review: ChangeReview) -> list[Gap]:
    all_changes = review.changes.values()
    gaps = [
        Gap(
            "changed statements that no checked case reached",
            [
                f"{item.path}:{item.statement.line}  {item.statement.text}"
                for item in review.iter_statements()
                if not item.case_count
            ],
        ),
        Gap("new public classes and functions that no case used", review.list_untested_new_names()),
        Gap(
            "changed statements outside functions, which only run on import",
            [
                f"{changes.get_repository_path(file)}:{line}"
                for changes in all_changes
                for file, lines in changes.import_time_lines.items()
                for line in lines
            ],
        ),
        Gap(
            "changed native and data files, whose coverage is unknown",
            [file for changes in all_changes for file in changes.other_files],
        ),
        Gap(
            "removed files and functions, whose outside users are not checked",
            [name for changes in all_changes for name in changes.removed_names],
        ),
        Gap(
            "platforms whose Python 3.11 cannot report the lines that ran",
            [name for name, changes in review.changes.items() if not changes.has_line_events],
        ),
        Gap("steps that need a missing package", list(review.campaign.missing_requirements)),
        Gap("kinds of failures on the head that were not triaged", review.errors["untriaged"]),
        Gap("kinds of errors in QCross itself, which ended a case", review.errors["harness_errors"]),
    ]
    return [gap for gap in gaps if gap.items]


def render_job_summary(review: ChangeReview) -> str:
    case_count, campaign = review.metrics.get_value(Metric.CASES), review.campaign
    blocks = [
        f"## QCross: {format_headline(review).removesuffix('.')}",
        f"{format_count(case_count, 'case')} in {format_duration(campaign.elapsed_seconds)}, with seed"
        f" {campaign.settings.seed}. {format_statement_coverage(review)}",
        "\n".join(
            f"- {format_code_span(name)}: {describe_changes(item)}" for name, item in review.changes.items()
        ),
    ]
    check_count = len(review.metrics.get_breakdown(Metric.CATALOG_CHECKS))
    fixed_bugs = [
        f"{format_code_span(key)} {format_prose(title)}" for key, title in review.fixed_bugs.items()
    ]
    dependencies = [text for changes in review.changes.values() for text in changes.dependencies]
    sections = {
        "Regressions": _format_findings(review, review.regressions),
        "Needs review": _format_findings(review, review.suspects),
        "Not tested": [
            f"{gap.description[0].upper()}{gap.description[1:]}:\n\n"
            + _format_list(map(format_code_span, gap.items))
            for gap in list_gaps(review)
        ],
        "Changed code": list(_format_function_table(review)),
        "Fixed": [
            f"The change fixes {len(fixed_bugs):,} of the {format_count(check_count, 'catalogued bug')} checked.",
            _format_list(fixed_bugs),
        ]
        if check_count
        else [],
        "Different outputs": _format_counts(
            "These cases did not fail, but their output differs from the base's.", review.output_differences
        ),
        "Other packages": _format_introduced_list(
            "These versions differ too, and may be the cause of a regression.",
            map(format_code_span, dependencies),
        ),
        "Old failures": _format_counts(
            "These also occur on the base, and do not count.", review.old_failures
        ),
    }
    for heading, section_blocks in sections.items():
        blocks += [f"### {heading}", *section_blocks] if section_blocks else []
    return "\n\n".join(filter(None, blocks)) + "\n"


def _format_list(items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    if len(lines) > MAX_ITEM_COUNT:
        lines[MAX_ITEM_COUNT:] = [f"- and {len(lines) - MAX_ITEM_COUNT:,} more"]
    return "\n".join(lines)


def _format_introduced_list(introduction: str, items: Iterable[str]) -> list[str]:
    return [introduction, text] if (text := _format_list(items)) else []


def _format_counts(introduction: str, counts: Counter[str]) -> list[str]:
    items = (f"{format_code_span(name)}: {count:,}" for name, count in counts.most_common())
    return _format_introduced_list(introduction, items)


def _format_findings(review: ChangeReview, entries: Sequence[FindingEntry]) -> list[str]:
    blocks = []
    for entry in entries[:MAX_SCRIPT_COUNT]:
        finding, changes = entry.finding, review.changes.get(entry.finding.platform, SourceChanges())
        details = [
            f"{format_code_span(finding.id)}, {finding.failure_kind.value}, {get_status_label(entry)}."
        ]
        for location in finding.locations[:1]:
            position = changes.get_repository_path(location.file) + (
                f":{location.line}" if location.line else ""
            )
            details.append(
                f"Most likely in {format_code_span(location.function)}, {format_code_span(position)}."
            )
        blocks += [
            f"#### {format_prose(get_report_title(finding))}",
            " ".join([*details, format_prose(finding.unconfirmed_reason)]).strip(),
            "<details><summary>Reproducer and its output</summary>",
            format_code_block(finding.script, "python"),
            format_code_block(describe_outcome(finding)),
            "</details>",
        ]
    findings = (entry.finding for entry in entries[MAX_SCRIPT_COUNT:])
    titles = (f"{format_code_span(finding.id)} {format_prose(finding.title)}" for finding in findings)
    return blocks + _format_introduced_list("#### Others", titles)


def _format_function_table(review: ChangeReview) -> Iterator[str]:
    targets_by_site, rows = review.get_targets_by_site(), []
    for changes in review.changes.values():
        for function in changes.functions:
            sites = {
                statement.line: format_statement_site(function, statement)
                for statement in function.statements
            }
            lines = [
                line for line, site in sites.items() if review.metrics.get_value(Metric.SITE_CASES, key=site)
            ]
            targets = targets_by_site.get(format_entry_site(function), Counter())
            target_names = [format_code_span(name) for name, _ in targets.most_common(MAX_TARGET_COUNT)]
            cells = [
                format_code_span(f"{changes.get_repository_path(function.file)}: {function.name}"),
                f"{review.count_function_cases(function):,}",
                ", ".join(map(str, lines)),
                ", ".join(str(line) for line in sites if line not in lines),
                ", ".join(target_names)
                + (f" and {extra:,} more" if (extra := len(targets) - len(target_names)) else ""),
            ]
            rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    if rows:
        header = "| Function | Cases | Lines reached | Not reached | Called through |\n|---|--:|---|---|---|"
        yield "\n".join([header, *rows[:MAX_ITEM_COUNT]])
    if len(rows) > MAX_ITEM_COUNT:
        yield f"And {format_count(len(rows) - MAX_ITEM_COUNT, 'more function')}. `--json` lists every line."
