import json

import pytest

from qcross.errors import BadInput
from qcross.translation.files import ReadOptions, expand_paths, read_source
from qcross.translation.notebooks import read_notebook


def write_notebook(path, *sources, language="python"):
    cells = [{"cell_type": "markdown", "source": ["# Title"]}]
    cells += [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    path.write_text(
        json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}), "utf-8-sig"
    )
    return path


def test_ipython_syntax_is_omitted_and_python_is_kept(tmp_path):
    cells = (
        "!pip install x\r\nif True:\r\n    %matplotlib inline\r\nfiles = !ls\r\nprint?",
        "%%bash\nexit 1",
        "\n%%time\na = (7\n% 4)",
        "  %time b = a + 1\n  c = %time b + 1",
        'text = """\n!kept\n"""',
    )
    notebook, variables = read_notebook(write_notebook(tmp_path / "a.ipynb", *cells)), {}
    exec(notebook.script, variables)
    assert [variables[name] for name in ("a", "b", "c", "text")] == [3, 4, 5, "\n!kept\n"]
    assert notebook.notes == ("IPython's magics and shell commands are omitted, in cell 2, 3.",)


def test_circuit_is_captured_and_errors_name_their_cell(tmp_path):
    cells = (
        "from pytket import Circuit\n!pip list",
        "circuit = Circuit(2).H(0)\ndisplay(circuit)",
        "circuit.CX(0, 1)",
    )
    source = read_source(write_notebook(tmp_path / "a.IPYNB", *cells), ReadOptions())
    assert [node.name for node in source.program.operations] == ["h", "cx"]
    with pytest.raises(BadInput, match="line 2 of cell 3: it raised ZeroDivisionError"):
        read_source(write_notebook(tmp_path / "b.ipynb", "a = 1\nb = 2", "c = 3\n1 / 0"), ReadOptions())
    skipped_paths = []
    assert list(expand_paths([tmp_path], lambda path, _: skipped_paths.append(path))) == [source.path]
    assert skipped_paths == [tmp_path / "b.ipynb"]


@pytest.mark.parametrize(
    ("write_file", "message"),
    [
        (lambda path: path.write_text("{"), "not valid JSON"),
        (lambda path: path.write_text("[]"), "not a notebook"),
        (lambda path: path.write_text('{"worksheets": []}'), "not a notebook"),
        (lambda path: write_notebook(path, "1", language="julia"), "julia, not Python"),
        (lambda path: write_notebook(path, "%run other.py"), "cell 2 uses the magic %run"),
    ],
)
def test_invalid_notebook_is_bad_input(tmp_path, write_file, message):
    write_file(tmp_path / "a.ipynb")
    with pytest.raises(BadInput, match=message):
        read_source(tmp_path / "a.ipynb", ReadOptions())
