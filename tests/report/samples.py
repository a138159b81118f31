"""Synthetic results directories, created without running an SDK."""

from dataclasses import replace

from qcross.cases import TestInput
from qcross.cases.preset import load_preset
from qcross.oracles.verdicts import FailureKind
from qcross.program import Operation, Program
from qcross.records.api_coverage import record_inventory
from qcross.records.batches import BatchResult, CampaignSettings, UntriagedFailure
from qcross.records.findings import Evidence, Finding, Origin, SourceLocation
from qcross.records.metrics import Metric, Metrics
from qcross.store import Campaign, Mark, ResultsStore, ReviewStatus

BELL_INPUT = TestInput(Program(2, [Operation("h", [0]), Operation("cx", [0, 1])]), ())
ISSUE_URL = "https://github.com/Qiskit/qiskit/issues/1"
LOCATION = SourceLocation("qiskit/passes/optimize.py", "Optimize.run", 10, "    a = 1\n    if a < 2:\n", 9)

SPECIAL_TEXTS = {
    "html": '</pre></script><img src=x onerror="document.title=1"><b id="injected">&amp; ]]> <!--',
    "backticks": "`one` ``` three\n````\n# heading @someone",
    "quotes": "it's \"quoted\" \\ '",
    "shell": "$(echo run) `echo run` $HOME; echo * !!",
    "markup": "[bold red]x[/bold red] [/nothing] :smile: {{ 1 + 1 }}",
    "mentions": "@someone #12 [link](other)",
    "controls": "a\x1b[31mb\x00c\x07d\re\x9bf\u202eg\uffff",
}
"""Special characters that an SDK's message can contain."""
ESCAPED_TEXTS = SPECIAL_TEXTS | {"controls": r"a\x1b[31mb\x00c\x07d\re\x9bf\u202eg\uffff"}


def make_finding(finding_id="aaaaaaa", **changes):
    default_finding = Finding(
        id=finding_id,
        title="Optimize gives a wrong result (h, cx)",
        failure_kind=FailureKind.WRONG_RESULT,
        missing_feature=False,
        platform="qiskit",
        project="qiskit",
        component="Optimize",
        message="State distance 0.5 exceeds the tolerance.",
        test_input=BELL_INPUT,
        script='import qiskit\n\nif 1 < 2:\n    print("é")\n',
        script_platforms=("qiskit",),
        output="expected: 0.5\nactual:   1.0",
        evidence=Evidence("Probabilities", ("00", "11"), (0.5 + 0j, 0.5 + 0j), (1 + 0j, 0j)),
        failed_runs=3,
        total_runs=5,
        versions={"python": "3.11.7", "qiskit": "2.6.3"},
        origin=Origin(41, 97, ("single-pass",), BELL_INPUT),
    )
    return replace(default_finding, **changes)


def make_crash_finding(finding_id, **overrides):
    error = "KeyError: 'gate'"
    fields = {"title": "Route raises KeyError", "component": "Route", "message": error, "evidence": None}
    return make_finding(
        finding_id, failure_kind=FailureKind.CRASH, output=f"actual:   {error}", **fields | overrides
    )


def create_results(directory, findings=(), marks=None, **batch):
    directory.mkdir(parents=True, exist_ok=True)
    settings = CampaignSettings(load_preset("default"), 41)
    campaign = Campaign(settings, "default", "2027-01-02T19:00:00+00:00", stop_reason="time")
    with ResultsStore.create(directory, campaign) as store:
        store.record_batch(BatchResult(range(100), findings=list(findings), **batch), 1, 60.0)
        store.set_marks(marks or {})
    return directory


def create_sample_results(directory):
    """Create one record of each type. The findings rank a, b, c, d, and e is a suspect."""
    metrics = Metrics()
    metrics.increment(Metric.CASES, 100)
    metrics.increment(Metric.KS_TESTS, 1234)
    metrics.increment(Metric.KS_FLAGGED, 56)
    metrics.increment(Metric.RUNS, 70, platform="qiskit", key="single-pass")
    metrics.increment(Metric.SKIPS, 8, platform="qiskit", key="single-pass")
    metrics.increment(Metric.FAILURES, 9, platform="qiskit", key="single-pass")
    metrics.increment(Metric.RUNS, 30, platform="cirq", key="backend")
    metrics.increment(Metric.SKIPS, 2, platform="pyquil", key="backend")
    metrics.increment(Metric.SKIP_REASONS, 10, platform="qiskit", key="needs a layout")
    findings = [
        make_crash_finding("ddddddd", title="Load lacks a feature", missing_feature=True),
        make_finding("ccccccc", title="Merge changes only the global phase", failure_kind=FailureKind.PHASE),
        make_crash_finding("bbbbbbb", platform="cirq", project="cirq"),
        make_finding("aaaaaaa"),
        make_finding(
            "eeeeeee", title="Sampler is flaky", unconfirmed_reason="It failed only in a reused SDK process."
        ),
    ]
    return create_results(
        directory,
        findings,
        {"bbbbbbb": Mark(ReviewStatus.KNOWN, ISSUE_URL), "aaaaaaa": Mark(notes=("Seen before.",))},
        metrics=metrics,
        hit_finding_ids=["ccccccc"] * 12,
        untriaged=[UntriagedFailure("qiskit/Late: crash", make_finding().origin)] * 3,
        harness_errors=[(7, "ValueError: internal", "a traceback")],
    )


def create_results_with_text(directory, text):
    """Create results with `text` in every field that can hold an SDK's output."""
    metrics = Metrics()
    metrics.increment(Metric.SKIP_REASONS, platform="qiskit", key=text)
    fields = dict.fromkeys(("title", "component", "message", "output", "script"), text)
    fields |= dict.fromkeys(("traceback", "stderr", "priority_reason"), text)
    fields |= {"deprecation_warnings": (text,), "locations": (SourceLocation(text, text, 1, text, 1),)}
    evidence = Evidence(text, (text,), (1 + 0j,), (1j,))
    return create_results(
        directory,
        [
            make_finding(**fields, evidence=evidence),
            make_finding("eeeeeee", **fields, unconfirmed_reason=text),
        ],
        {"aaaaaaa": Mark(notes=(text,)), "eeeeeee": Mark(ReviewStatus.REPORTED, text)},
        metrics=metrics,
        harness_errors=[(7, text, text)],
    )


def create_coverage_results(
    directory, release="cirq-core 1.8.0", reached_lines=0b11, reason="needs a server"
):
    """Create results for Cirq alone. `reached_lines` is for gates.py, whose executable lines are 1 to 6."""
    metrics = Metrics()
    entries = [
        ("cirq.Exercised", "gate", ""),
        ("cirq.Untested", "gate", ""),
        ("cirq.excluded", "pass", reason),
    ]
    record_inventory(metrics, "cirq", entries)
    metrics.increment(Metric.API_CHECKS, 3, platform="cirq", key="cirq.Exercised")
    gates, nested, version = (
        ("cirq", release, f"cirq/{name}.py") for name in ("ops/gates", "ops/nested/complete", "version")
    )
    with ResultsStore.open(create_results(directory)) as store:
        store.add_source_files({gates: 0b1111110, nested: 0b110, version: 1 << 900})
        new_lines = {gates: reached_lines, nested: 0b110, ("cirq", release, "cirq/gates_test.py"): 0b10}
        store.record_batch(BatchResult(range(0), metrics=metrics, new_lines=new_lines), 1, 60.0)
    return directory
