from report.samples import ISSUE_URL, create_results, create_sample_results, make_crash_finding, make_finding
from support import run_qcross, run_qcross_json

from qcross.records.reproducers import format_reproducer
from qcross.store import Mark, ResultsStore, ReviewStatus
from qcross.store.summary import summarize_campaign


def test_merge_combines_findings_by_id_and_preserves_marks(tmp_path):
    first_directory = create_sample_results(tmp_path / "first")
    second_directory = create_results(
        tmp_path / "second",
        [
            make_finding("aaaaaaa"),
            make_finding("ccccccc"),
            make_finding("eeeeeee"),
            make_crash_finding("fffffff"),
        ],
        {"aaaaaaa": Mark(ReviewStatus.REPORTED, ISSUE_URL, ("Filed.",)), "bbbbbbb": Mark(ReviewStatus.FIXED)},
        hit_finding_ids=["ccccccc"] * 5,
    )
    assert run_qcross("issue", "fffffff", "--out", second_directory).returncode == 0
    original_findings = run_qcross_json("findings", first_directory)

    assert run_qcross("merge", first_directory, second_directory, "--out", tmp_path / "both").returncode == 0

    with ResultsStore.open(tmp_path / "both") as store:
        entries, summary = (
            {entry.finding.id: entry for entry in store.list_entries()},
            summarize_campaign(store),
        )
    assert sorted(entries) == [letter * 7 for letter in "abcdef"]
    assert entries["aaaaaaa"].mark == Mark(ReviewStatus.REPORTED, ISSUE_URL, ("Seen before.", "Filed."))
    assert entries["bbbbbbb"].mark == Mark(ReviewStatus.FIXED, notes=(f"Also marked known {ISSUE_URL}",))
    assert entries["ccccccc"].hit_count == 17
    assert all(
        entry.reproducer_path.read_text() == format_reproducer(entry.finding) for entry in entries.values()
    )
    assert (summary["cases"], summary["suspects"], summary["untriaged"]) == (100, 0, 3)
    assert (tmp_path / "both" / "drafts" / "fffffff.md").exists()
    assert "fffffff" in (tmp_path / "both" / "report.html").read_text()
    assert run_qcross_json("findings", first_directory) == original_findings
    assert (
        "created by `qcross merge`" in run_qcross("campaign", "--resume", "--out", tmp_path / "both").stderr
    )


def test_merge_rejects_duplicate_missing_or_occupied_directory(tmp_path):
    first_directory = create_sample_results(tmp_path / "first")
    assert (
        "specified twice"
        in run_qcross("merge", first_directory, first_directory, "--out", tmp_path / "both").stderr
    )
    assert (
        "no results"
        in run_qcross("merge", first_directory, tmp_path / "none", "--out", tmp_path / "both").stderr
    )
    assert "already has a campaign" in run_qcross("merge", first_directory, "--out", first_directory).stderr
    assert not (tmp_path / "both").exists()
