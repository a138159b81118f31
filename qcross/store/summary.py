"""The public JSON output of `qcross campaign` and `qcross findings`."""

from collections import Counter
from typing import Any

from qcross.records.metrics import Metric
from qcross.records.report_titles import get_report_title
from qcross.records.results import FindingEntry
from qcross.store.change_review import ChangeReview
from qcross.store.database import ResultsStore


def summarize_campaign(store: ResultsStore) -> dict[str, Any]:
    campaign, metrics, entries = store.get_campaign(), store.get_metrics(), store.list_entries()
    relations: dict[str, dict[str, int]] = {}
    for (platform, relation), run_count in metrics.get_breakdown(Metric.RUNS).items():
        relations.setdefault(relation, {})[platform] = int(run_count)
    skip_counts = Counter[str]()
    for (_, reason), skip_count in Counter(metrics.get_breakdown(Metric.SKIP_REASONS)).most_common():
        skip_counts[reason] += int(skip_count)

    def get_count(metric: Metric, platform: str = "") -> int:
        return int(metrics.get_value(metric, platform=platform))

    return {
        "folder": str(store.directory),
        "preset": campaign.preset_name,
        "seed": campaign.settings.seed,
        "versions": campaign.versions,
        "cases": get_count(Metric.CASES),
        "case_digest": store.compute_case_digest(),
        "executions": {
            name: get_count(Metric.EXECUTIONS, name) for name in campaign.settings.preset.platforms
        },
        "relations": dict(sorted(relations.items())),
        "skipped": dict(skip_counts),
        "missing_requirements": campaign.missing_requirements,
        "statistics": {
            test: {key: get_count(Metric(f"{test} {key}")) for key in ("tests", "flagged", "cleared")}
            for test in ("ks", "fit")
        },
        "harness_errors": get_count(Metric.HARNESS_ERRORS),
        "findings": len(entries),
        "new_findings": sum(entry.is_new for entry in entries),
        "novel_findings": sum(entry.is_novel for entry in entries),
        "catalogued_findings": sum(entry.is_catalogued for entry in entries),
        "suspects": len(store.list_entries(suspects=True)),
        "untriaged": sum(group.count for group in store.list_error_groups("untriaged")),
        "seconds": round(campaign.elapsed_seconds, 1),
        "cpu_seconds": round(metrics.get_value(Metric.CPU_SECONDS), 2),
        "sdk_cpu_seconds": round(metrics.get_value(Metric.SDK_SECONDS), 2),
        "triage_cpu_seconds": round(metrics.get_value(Metric.TRIAGE_SECONDS), 2),
        "triage_share_second_half": round(store.compute_triage_share(campaign.elapsed_seconds / 2), 3),
        "stopped_because": campaign.stop_reason,
        **(
            {"pull_request": ChangeReview.from_store(store).summarize()}
            if campaign.settings.pull_request
            else {}
        ),
    }


def summarize_entry(entry: FindingEntry) -> dict[str, Any]:
    finding = entry.finding
    return {
        "id": finding.id,
        "kind": finding.kind,
        "symptom": finding.failure_kind.value,
        "missing_feature": finding.missing_feature,
        "platform": finding.platform,
        "repository": finding.upstream_project.repository,
        "component": finding.component,
        "title": finding.title,
        "reproducer_title": get_report_title(finding),
        "locations": [
            {"file": location.file, "function": location.function, "line": location.line}
            for location in finding.locations
        ],
        "priority": finding.priority.value,
        "priority_reason": finding.priority_reason,
        "catalogued": entry.is_catalogued,
        "regressed": entry.has_regressed,
        **({} if finding.is_regression is None else {"regression": finding.is_regression}),
        "cause": entry.catalog_note,
        "related": list(entry.related_ids),
        "shapes": [
            {
                "id": shape.finding.id,
                "title": shape.finding.title,
                "reproducer": str(shape.reproducer_path.resolve()),
            }
            for shape in entry.shapes
        ],
        "status": entry.mark.status.value,
        "reference": entry.mark.reference,
        "hits": entry.hit_count,
        "operations": finding.test_input.program.size,
        "failed_runs": finding.failed_runs,
        "total_runs": finding.total_runs,
        "found_after_seconds": round(entry.found_after_seconds, 1),
        "reproducer": str(entry.reproducer_path.resolve()),
    }
