"""Tests of report.html in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from report.samples import (
    ESCAPED_TEXTS,
    LOCATION,
    SPECIAL_TEXTS,
    create_coverage_results,
    create_results,
    create_results_with_text,
    create_sample_results,
    make_finding,
)

from qcross.oracles.statistics import compute_detectable_bias
from qcross.records.findings import Priority
from qcross.report import write_reports
from qcross.report.drafts import build_draft
from qcross.store import ResultsStore
from qcross.store.published import list_related_entries

OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module", name="browser")
def provide_browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)


@pytest.fixture(name="report_opener")
def provide_report_opener(browser):
    """Return a function that opens a directory's report. The test fails on any other request or on a console error."""
    pages, errors = [], []

    def open_directory(directory, fragment="", **options):
        with ResultsStore.open(directory) as store:
            url = write_reports(store)[0].as_uri()
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or errors.append(request.url))
        page.goto(url + fragment, timeout=120_000)  # Tolerates high CPU load.
        return page

    yield open_directory
    for page in pages:
        page.close()
    assert not errors


def get_visible_id_prefixes(page):
    return "".join(page.eval_on_selector_all("#list > :not([hidden])", "rows => rows.map(row => row.id[0])"))


def test_page_sorts_and_filters_findings(report_opener, tmp_path):
    page = report_opener(create_sample_results(tmp_path))
    assert get_visible_id_prefixes(page) == "abcd"
    page.get_by_label("Order").select_option("Most hits first")
    assert get_visible_id_prefixes(page) == "cabd"
    page.get_by_label("Order").select_option("By title")
    assert get_visible_id_prefixes(page) == "dcab"
    page.get_by_label("Status").select_option("new")
    assert get_visible_id_prefixes(page) == "dca"
    page.get_by_role("searchbox").fill("keyerror GATE")
    assert get_visible_id_prefixes(page) == "d"
    page.get_by_label("Platform", exact=True).select_option("cirq")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator("#match-count")).to_have_text("4 of 4")
    assert get_visible_id_prefixes(page) == "abcd"


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_page_supports_keyboard_search_and_copy(report_opener, tmp_path, has_clipboard_api):
    page = report_opener(create_sample_results(tmp_path))
    if not has_clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    page.evaluate("addEventListener('paste', event => window.pasted = event.clipboardData.getData('text'))")
    page.keyboard.type("/merge")
    for key in ["Tab"] * 7 + ["Enter"]:
        page.keyboard.press(key)
    with ResultsStore.open(tmp_path) as store:
        entry = store.get_entry("ccccccc")
        draft = build_draft(entry, list_related_entries(store, entry))
    for expected in (entry.finding.script, draft.body):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.wait_for_function("() => document.activeElement.dataset.label")
        page.keyboard.press("ControlOrMeta+V")
        assert page.evaluate("window.pasted") == expected


def test_page_opens_linked_finding_with_scaled_bars(report_opener, tmp_path):
    page = report_opener(create_sample_results(tmp_path), "#aaaaaaa")
    expect(page.locator("#aaaaaaa .circuit")).to_be_visible()
    bar_widths = page.eval_on_selector_all("#aaaaaaa rect", "bars => bars.map(bar => bar.getBBox().width)")
    assert [round(bar_width / max(bar_widths), 2) for bar_width in bar_widths] == [0.5, 1, 0.5, 0]
    assert "KeyError: 'gate'" in page.text_content("#bbbbbbb .outcome")


def test_page_filters_by_priority_and_novelty_and_shows_source_lines(report_opener, tmp_path):
    findings = [
        make_finding("aaaaaaa", priority=Priority.HIGH, locations=(LOCATION,)),
        make_finding("bbbbbbb", priority=Priority.LOW),
        make_finding("01ae126", priority=Priority.HIGH, platform="cirq", project="cirq"),
    ]
    page = report_opener(create_results(tmp_path, findings))
    page.select_option("[name=priority]", "high")
    assert get_visible_id_prefixes(page) == "0a"
    page.check("[name=novel]")
    assert get_visible_id_prefixes(page) == "a"
    assert page.text_content("#aaaaaaa .location") == "Optimize.run, optimize.py:10"
    assert page.text_content("#aaaaaaa .faulty[data-line='10']") == "if a < 2:\n"


def test_page_shows_campaign_metrics(report_opener, tmp_path):
    page = report_opener(create_sample_results(tmp_path))
    row = page.locator("#grid tr", has_text="single-pass")
    assert row.locator("td").all_text_contents() == [*["not tried"] * 4, "70", "8", "9"]
    assert page.locator("#sampling td.count").all_text_contents()[:3] == ["1,234", "56", "0"]
    assert f"{100 * compute_detectable_bias(2048, 11):.1f} percentage points" in page.inner_text("#sampling")
    assert "needs a layout" in page.inner_text("#skips")
    assert "It failed only in a reused SDK process." in page.text_content("#suspects summary")
    assert str(tmp_path) not in page.content()


def test_page_shows_empty_state(report_opener, tmp_path):
    assert "No findings" in report_opener(create_results(tmp_path)).inner_text("#findings")


def test_page_fits_narrow_viewport_in_dark_mode(report_opener, tmp_path):
    directory = create_results_with_text(tmp_path, "long" * 60)
    page = report_opener(directory, "#aaaaaaa", viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(16, 20, 27)"


def test_page_escapes_sdk_text(report_opener, tmp_path):
    page = report_opener(create_results_with_text(tmp_path, " ".join(SPECIAL_TEXTS.values())))
    for selector in (".title", ".outcome", ".script", ".draft", "figcaption", "dl", ".source", ".diagnostic"):
        assert " ".join(ESCAPED_TEXTS.values()) in page.text_content(f"#aaaaaaa {selector}")
    assert page.locator("img, #injected, a:not([href^='#'], [href^='https://github.com/'])").count() == 0


def test_page_searches_2000_findings(report_opener, tmp_path):
    page = report_opener(
        create_results(
            tmp_path, [make_finding(f"{index:07x}", title=f"Pass{index} fails") for index in range(2000)]
        )
    )
    page.select_option("[name=order]", "By title")
    page.fill("[name=query]", "pass1999")
    expect(page.locator("#match-count")).to_have_text("1 of 2,000")


def test_page_shows_coverage_in_narrow_viewport(report_opener, tmp_path):
    reason = SPECIAL_TEXTS["html"] + "long" * 60
    page = report_opener(
        create_coverage_results(tmp_path, reason=reason), viewport={"width": 360, "height": 700}
    )
    page.click("#coverage-cirq > summary")
    page.click("#coverage-cirq summary:has-text('Untested')")
    text = " ".join(page.inner_text("#coverage-cirq").split())
    assert "1 of 3 (33%) API entries exercised 3 of 9 (33%) lines reached" in text
    assert f"Untested 1 cirq.Untested Excluded: {reason}" in text
    assert "cirq.ops 3 8 37%" in text and "cirq/ops/gates.py 1 6 16%" in text
    assert "No lines recorded" in page.inner_text("#coverage-qiskit")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
