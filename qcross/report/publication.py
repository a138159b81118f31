"""A collection's pages: a reproducer and a draft for each finding, and an index by platform."""

from collections.abc import Iterator, Sequence

from qcross.cases import plugins
from qcross.records.reproducers import format_reproducer
from qcross.report.drafts import build_draft
from qcross.report.labels import get_kind_label, get_severity
from qcross.report.markdown import escape_markdown, format_link
from qcross.store import FindingEntry, ReviewStatus
from qcross.store.collection import FindingCollection
from qcross.store.files import reject_symlink, write_atomically

INDEX_FILENAME = "README.md"
INDEX_MARKER = "<!-- `qcross publish` writes everything below this line, and each finding's two files. -->"


def write_pages(collection: FindingCollection, entries: Sequence[FindingEntry]) -> None:
    """Write the pages of `entries` and delete those of other findings. Preserve the index above its marker."""
    published_ids = {entry.finding.id for entry in entries}
    for finding in collection.findings.values():
        for suffix in (".py", ".md") if finding.id not in published_ids else ():
            collection.get_script_path(finding).with_suffix(suffix).unlink(missing_ok=True)
    for entry in entries:
        draft, path = build_draft(entry), entry.reproducer_path
        write_atomically(path, format_reproducer(entry.finding))
        write_atomically(path.with_suffix(".md"), f"# {escape_markdown(draft.title)}\n\n{draft.body}")
    index_path = reject_symlink(collection.directory / INDEX_FILENAME)
    index_text = index_path.read_text("utf-8-sig") if index_path.exists() else "# Findings"
    blocks = [index_text.partition(INDEX_MARKER)[0].rstrip(), INDEX_MARKER, *_generate_index_blocks(entries)]
    write_atomically(index_path, "\n\n".join(blocks) + "\n")


def _generate_index_blocks(entries: Sequence[FindingEntry]) -> Iterator[str]:
    groups: dict[str, Sequence[FindingEntry]] = {}
    for name, platform in plugins.load_platforms().items():
        if platform_entries := [entry for entry in entries if entry.finding.platform == name]:
            groups[platform.display_name] = platform_entries
    rows = (_format_summary_row(name, group) for name, group in (*groups.items(), ("All", entries)))
    header = "| Platform | Findings | Silent wrong results | Already reported | No report found |"
    yield "\n".join([header, "|---|--:|--:|--:|--:|", *rows])
    for display_name, group in groups.items():
        packages = {entry.finding.upstream_project.package for entry in group}
        versions = {pair for entry in group for pair in entry.finding.versions.items() if pair[0] in packages}
        yield f"## {display_name}"
        yield "Found on " + escape_markdown(", ".join(map(" ".join, sorted(versions)))) + "."
        for heading, is_reported in (("No report found", False), ("Already reported", True)):
            if items := [_format_list_item(entry) for entry in group if _is_reported(entry) == is_reported]:
                yield from (f"### {display_name}: {heading.lower()}", "\n".join(items))


def _format_summary_row(display_name: str, entries: Sequence[FindingEntry]) -> str:
    silent_count = sum(get_severity(entry.finding) == "silent" for entry in entries)
    reported_count = sum(map(_is_reported, entries))
    cells = display_name, len(entries), silent_count, reported_count, len(entries) - reported_count
    return f"| {' | '.join(map(str, cells))} |"


def _format_list_item(entry: FindingEntry) -> str:
    finding, mark, path_stem = entry.finding, entry.mark, f"{entry.finding.platform}/{entry.finding.id}"
    links = [format_link("script", f"{path_stem}.py"), format_link("draft", f"{path_stem}.md")]
    links += [format_link("report", mark.reference)] if _is_reported(entry) else []
    first_line = f"- **{escape_markdown(finding.title)}** ({get_kind_label(finding)}; {', '.join(links)})"
    return "\n  ".join([first_line, *map(escape_markdown, mark.notes)])


def _is_reported(entry: FindingEntry) -> bool:
    return entry.mark.status is not ReviewStatus.CONFIRMED
