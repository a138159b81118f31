import re
import runpy
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[1]
PAGES = [
    REPOSITORY_ROOT / "README.md",
    REPOSITORY_ROOT / "CHANGELOG.md",
    *(REPOSITORY_ROOT / "docs").rglob("*.md"),
]


def list_anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_step_tables_are_up_to_date():
    generator = runpy.run_path(str(REPOSITORY_ROOT / "docs/generate_steps.py"))
    assert generator["PATH"].read_text("utf-8") == generator["render_page"](), "Run docs/generate_steps.py."


def test_relative_links_resolve():
    broken_links = []
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\(([\w./-]*(?:\.md|\.png)|)(?:#([\w-]+))?\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            if not path.exists() or (anchor and anchor not in list_anchors(path)):
                broken_links.append(f"{page.name}: {target}#{anchor}")
    assert broken_links == []
