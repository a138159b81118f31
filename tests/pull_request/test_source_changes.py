import subprocess
from textwrap import dedent

import pytest

from qcross.campaign.pull_request.references import MAX_DISTANCE, compute_name_distances, get_distance
from qcross.campaign.pull_request.sites import SiteIndex
from qcross.campaign.pull_request.syntax_diff import FileDiff, diff_sources
from qcross.campaign.pull_request.tree_diff import diff_trees
from qcross.runtime.protocol import SourceTree

SOURCE = dedent('''\
    from math import pi

    LIMIT = 3

    class Gate:
        """A gate."""

        @property
        def angle(self):
            return self._angle

        @angle.setter
        def angle(self, value):
            self._angle = value

    def merge(gates, tolerance=0.1):
        total = 0
        for gate in gates:
            if gate.angle > tolerance:
                total += gate.angle
                gate.clear()
        return min(
            total,
            LIMIT,
        )
    ''')


def diff_edit(old_text, new_text):
    assert old_text in SOURCE
    return diff_sources("sdk/passes.py", SOURCE.encode(), SOURCE.replace(old_text, new_text).encode())


def list_changed_lines(diff):
    return {function.name: [item.line for item in function.statements] for function in diff.functions}


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [
        ("A gate.", "A quantum\n    gate."),
        ("total = 0", "total = (0)  # The sum."),
        ("\n", "\r\n"),
        ("from math", "\ufeff\n\nfrom math"),
    ],
)
def test_comments_docstrings_and_layout_are_not_changes(old_text, new_text):
    assert diff_edit(old_text, new_text) == FileDiff()


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_lines"),
    [
        ("> tolerance", ">= tolerance", {"merge": [19]}),
        ("        total,", "        -total,", {"merge": [22]}),
        ("= value", "= -value", {"Gate.angle": [14]}),
        ("            gate.clear()", "        gate.clear()", {"merge": [21]}),
        ("            gate.clear()\n", "", {"merge": [20]}),
        ("    total = 0\n", "", {"merge": [17]}),
    ],
)
def test_edit_is_located_at_its_statement(old_text, new_text, expected_lines):
    assert list_changed_lines(diff_edit(old_text, new_text)) == expected_lines


def test_changed_default_is_reached_on_entry():
    (statement,) = diff_edit("=0.1", "=0.2").functions[0].statements
    assert (statement.line, statement.executed_lines) == (16, (17, 17))


def test_changed_constant_selects_the_functions_that_use_it():
    diff = diff_edit("LIMIT = 3", "LIMIT = 4")
    assert (diff.import_time_lines, list_changed_lines(diff)) == ([3], {"merge": []})
    assert diff.changed_names == {"LIMIT", "merge"}


def test_only_an_import_that_rebinds_a_name_is_an_import_time_change():
    assert diff_edit("import pi", "import pi, tau") == FileDiff()
    assert diff_edit("import pi", "import tau as pi").import_time_lines == [1]


def test_name_distances_follow_references_but_not_docstrings():
    sources = ['def a():\n    """Like c."""\n\nclass B(a): ...\n', "C = B()\ndef d():\n    '''x'''  # a\n"]
    distances = compute_name_distances(sources, {"a"})
    assert distances == {"a": 0, "B": 1, "C": 2}
    assert [get_distance(label, distances) for label in ("sdk.C.B", "sdk.d")] == [1, MAX_DISTANCE + 1]


def write_tree(directory, files, numpy_version="2"):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return SourceTree([str(directory / "sdk")], {"numpy": numpy_version, "sdk": str(directory)}, True)


def test_trees_are_compared_by_kind_of_file(tmp_path, monkeypatch):
    files = {"sdk/__init__.py": "", "sdk/passes.py": SOURCE, "sdk/core.so": "1", "sdk/a_test.py": "1"}
    base = write_tree(tmp_path / "base", files | {"sdk/old.py": "def f(): ..."})
    files |= {"sdk/core.so": "2", "sdk/a_test.py": "2", "sdk/new.py": "def cancel(x):\n    return x\n"}
    head = write_tree(tmp_path / "repository/src", files | {"sdk/broken.py": "def ("}, numpy_version="3")
    write_tree(tmp_path / "repository", {"app/__init__.py": "", "app/sdk/__init__.py": ""})
    monkeypatch.chdir(tmp_path / "repository")
    subprocess.run("git init -q && git add .", shell=True, check=True)
    changes = diff_trees(base, head, ["sdk"])
    assert (changes.new_names, changes.removed_names) == (("cancel",), ("sdk/old.py",))
    assert (changes.other_files, changes.dependencies) == (
        ("sdk/broken.py", "sdk/core.so"),
        ("numpy 2 -> 3",),
    )
    assert changes.get_repository_path("sdk/new.py") == "src/sdk/new.py"
    assert changes.has_untraceable_changes
    assert SiteIndex(changes).list_sites({"sdk/new.py": 1 << 2}) == [
        "sdk/new.py:cancel",
        "sdk/new.py:1",
        "sdk/new.py:2",
    ]
    identical = diff_trees(base, write_tree(tmp_path / "base", {}), ["sdk"])
    assert (identical.functions, identical.other_files) == ((), ())
    assert identical.digest != changes.digest
