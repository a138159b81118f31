"""Campaign counters, which are the only stored data for a passing case."""

from collections import defaultdict
from collections.abc import Container
from enum import StrEnum


class Metric(StrEnum):
    """A counter's name. The results format freezes the values. Comments list the `platform` and `key` labels."""

    CASES = "cases"
    EXECUTIONS = "executions"  # platform
    RUNS = "runs"  # platform, relation
    FAILURES = "failures"  # platform, relation
    SKIPS = "skips"  # platform, relation
    SKIP_REASONS = "skip reasons"  # platform, reason
    HARNESS_ERRORS = "harness errors"
    KS_TESTS = "ks tests"
    KS_FLAGGED = "ks flagged"
    KS_CLEARED = "ks cleared"
    FIT_TESTS = "fit tests"
    FIT_FLAGGED = "fit flagged"
    FIT_CLEARED = "fit cleared"
    CPU_SECONDS = "cpu seconds"
    SDK_SECONDS = "sdk seconds"
    TRIAGE_SECONDS = "triage seconds"
    PIPELINE_CASES = "arm cases"  # -, pipeline
    PIPELINE_CHECKED_CASES = "arm judged"  # -, pipeline
    PIPELINE_SECONDS = "arm seconds"  # -, pipeline
    PIPELINE_FINDINGS = "arm findings"  # -, pipeline
    API_ENTRIES = "api entries"  # platform, the tab-separated name, kind and exclusion reason
    API_CHECKS = "api checks"  # platform, entry
    SECONDARY_RUNS = "invitations"  # -, pipeline
    SECONDARY_RUN_SECONDS = "guest seconds"  # -, pipeline. Included in PIPELINE_SECONDS.
    # The rest are counted only with `--base`.
    TARGET_CASES = "target cases"  # -, target
    TARGET_SECONDS = "target seconds"  # -, target
    TARGET_HITS = "target hits"  # -, the tab-separated target and site
    SITE_CASES = "site cases"  # -, site
    OLD_FAILURES = "old failures"  # -, signature
    CATALOG_CHECKS = "catalog checks"  # platform, finding id
    FIXED_BUGS = "fixed bugs"  # platform, finding id


AIMING_METRICS = (Metric.TARGET_CASES, Metric.TARGET_SECONDS, Metric.TARGET_HITS)


class Metrics:
    def __init__(self) -> None:
        self.counts: defaultdict[tuple[str, str, str], float] = defaultdict(float)

    def increment(self, metric: Metric, increment: float = 1, *, platform: str = "", key: str = "") -> None:
        self.counts[str(metric), platform, key] += increment

    def merge_from(self, other: "Metrics") -> None:
        for name, increment in other.counts.items():
            self.counts[name] += increment

    def select(self, metrics: Container[str]) -> "Metrics":
        """Return a copy with only the counters of `metrics`."""
        selection = Metrics()
        selection.counts.update((name, value) for name, value in self.counts.items() if name[0] in metrics)
        return selection

    def get_value(self, metric: Metric, *, platform: str = "", key: str = "") -> float:
        return self.counts.get((metric.value, platform, key), 0.0)

    def get_total(self, metric: Metric) -> float:
        return sum(self.get_breakdown(metric).values())

    def get_breakdown(self, metric: Metric) -> dict[tuple[str, str], float]:
        """Return the values of `metric` by platform and key."""
        sorted_counts = sorted(self.counts.items())
        return {(platform, key): value for (name, platform, key), value in sorted_counts if name == metric}
