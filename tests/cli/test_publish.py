import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from report.samples import ISSUE_URL, SPECIAL_TEXTS, create_results, make_finding
from support import run_qcross

from qcross.records.catalog import load_published_finding
from qcross.report.markdown import escape_markdown, format_link
from qcross.report.publication import write_pages
from qcross.store import Mark, ReviewStatus
from qcross.store.collection import FindingCollection

FAILING_FIELDS = {"script": "assert 1 > 2\n", "exit_reason": "AssertionError"}
PUBLISHED_DIRECTORY = Path(__file__).parents[2] / "results" / "findings"


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


@pytest.fixture(name="collection_directory")
def provide_collection_directory(tmp_path):
    marks = {
        "aaaaaaa": Mark(ReviewStatus.CONFIRMED, notes=("It drops a gate.",), title="Optimize drops `cx`"),
        "bbbbbbb": Mark(ReviewStatus.REPORTED, ISSUE_URL),
        "ccccccc": Mark(ReviewStatus.BY_DESIGN),
    }
    findings = [make_finding(finding_id, **FAILING_FIELDS) for finding_id in (*marks, "ddddddd")]
    result = run_qcross(
        "publish", create_results(tmp_path / "results", findings, marks), "--to", tmp_path / "bugs"
    )
    assert (result.returncode, result.stdout) == (0, f"Wrote 2 findings to {tmp_path / 'bugs'}.\n"), (
        result.stderr
    )
    return tmp_path / "bugs"


def test_publish_groups_confirmed_findings_by_report_status(collection_directory):
    assert sorted(path.stem for path in collection_directory.glob("qiskit/*.py")) == ["aaaaaaa", "bbbbbbb"]
    unreported_section, reported_section = (
        (collection_directory / "README.md").read_text().split("### Qiskit: already reported")
    )
    assert "Optimize drops `cx`" in unreported_section and "It drops a gate." in unreported_section
    assert "bbbbbbb" not in unreported_section and ISSUE_URL in reported_section


def test_publish_regenerates_pages_and_preserves_preface(collection_directory):
    index_path = collection_directory / "README.md"
    index_path.write_text(index_path.read_text().replace("# Findings", "# Ours\n\nRead by us.", 1))
    original_files = read_files(collection_directory)
    for page in collection_directory.glob("qiskit/???????.[pm][yd]"):
        page.unlink()
    assert run_qcross("publish", "--to", collection_directory).returncode == 0
    assert read_files(collection_directory) == original_files


def test_publish_removes_fixed_and_rejected_findings(collection_directory):
    review_path, records_path = (
        collection_directory / "qiskit/review.json",
        collection_directory / "qiskit/records.jsonl",
    )
    review_path.write_text(
        json.dumps(json.loads(review_path.read_text()) | {"bbbbbbb": {"status": "by-design"}})
    )
    records_path.write_text(records_path.read_text().replace("1 > 2", "1 < 2"))
    result = run_qcross("publish", "--to", collection_directory, "--trust")
    assert result.returncode == 1 and "aaaaaaa no longer reproduces" in result.stdout
    assert not list(collection_directory.glob("qiskit/*.py")) and "aaaaaaa" in records_path.read_text()


def test_publish_rejects_path_traversal_in_id(collection_directory):
    records_path = collection_directory / "qiskit/records.jsonl"
    records_path.write_text(records_path.read_text().replace('"aaaaaaa"', '"../../a"'))
    result = run_qcross("publish", "--to", collection_directory)
    assert result.returncode == 2 and "is corrupt" in result.stderr


@pytest.mark.parametrize(
    "text", [*SPECIAL_TEXTS.values(), "a.__init__ and _own_"], ids=[*SPECIAL_TEXTS, "underscores"]
)
def test_markdown_escaping_emits_no_extra_markup(text):
    from markdown_it import MarkdownIt

    (inline_token,) = MarkdownIt().parseInline(
        f"{escape_markdown(text)} {format_link('report', 'https://a.b/' + text)}"
    )
    kinds = [token.type for token in inline_token.children if token.type not in ("text", "code_inline")]
    assert kinds == ["link_open", "link_close"]


def test_published_pages_match_records_and_reviews(tmp_path):
    collection = FindingCollection(shutil.copytree(PUBLISHED_DIRECTORY, tmp_path / "findings"))
    write_pages(collection, collection.list_entries())
    assert read_files(collection.directory) == read_files(PUBLISHED_DIRECTORY)


def test_retriage_regenerates_script_locations_and_priority(tmp_path):
    published = load_published_finding("cirq", "0ba66ea")
    script = f"{published.script}# An outdated script.\n"
    stored = replace(published, script=script, locations=(), priority_reason="")
    results_directory = create_results(
        tmp_path / "results", [stored], {stored.id: Mark(ReviewStatus.CONFIRMED)}
    )
    result = run_qcross("publish", results_directory, "--to", tmp_path / "bugs", "--retriage")
    assert result.returncode == 0, result.stderr
    finding = FindingCollection(tmp_path / "bugs").findings[stored.id]
    assert "An outdated script" not in finding.script
    assert "PhasedISwapPowGate._resolve_parameters_" in [location.function for location in finding.locations]
    assert finding.priority_reason and "estimated" not in finding.priority_reason
