"""Output formats for results: terminal, HTML, JUnit XML and issue drafts."""

from pathlib import Path

from qcross.report.coverage import summarize_coverage
from qcross.report.job_summary import JOB_SUMMARY_FILENAME, render_job_summary
from qcross.report.junit import render_junit
from qcross.report.overview import CampaignOverview
from qcross.report.page import render_page
from qcross.report.sarif import SARIF_FILENAME, render_sarif
from qcross.store import ResultsStore
from qcross.store.change_review import ChangeReview
from qcross.store.files import write_atomically


def write_reports(store: ResultsStore) -> tuple[Path, Path]:
    """Write report.html and junit.xml into the directory of `store`, and return their paths.

    A campaign with `--base` also gets a job summary and a SARIF log.
    """
    overview = CampaignOverview.from_store(store)
    if overview.campaign.settings.pull_request:
        review = ChangeReview.from_store(store)
        write_atomically(store.directory / JOB_SUMMARY_FILENAME, render_job_summary(review))
        write_atomically(store.directory / SARIF_FILENAME, render_sarif(review))
    page = render_page(overview, summarize_coverage(store))
    page_path = write_atomically(store.directory / "report.html", page)
    return page_path, write_atomically(store.directory / "junit.xml", render_junit(overview))
