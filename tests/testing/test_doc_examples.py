import re
import runpy
import subprocess
import sys
from pathlib import Path

from support import run_qcross

DOC_TEXT = (Path(__file__).parents[2] / "docs" / "testing.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", DOC_TEXT, flags=re.DOTALL)


def test_doc_examples_run(tmp_path):
    for example in EXAMPLES:
        (tmp_path / "example.py").write_text(example)
        runpy.run_path(str(tmp_path / "example.py"))


def test_check_output_matches_docs(tmp_path):
    (tmp_path / "passes.py").write_text(EXAMPLES[0])
    command, expected_output = re.search(
        r"```console\n\$ qcross (.*?)\n(.*?)```", DOC_TEXT, flags=re.DOTALL
    ).groups()
    result = run_qcross(*command.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, expected_output)


def test_library_imports_without_pytest_or_sdks():
    blocked_modules = dict.fromkeys(["pytest", "hypothesis", "qiskit", "cirq", "pyquil"])
    code = f"import sys; sys.modules.update({blocked_modules}); from qcross.testing import *; "
    code += "check_transform(lambda program: program, samples=20); programs()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert result.stderr.endswith("pip install 'qcross[hypothesis]'.\n")
