import re
import runpy
from pathlib import Path

import pytest

DOC_PATH = Path(__file__).parents[2] / "docs" / "bloqs.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", DOC_PATH.read_text(), flags=re.DOTALL)


def run_examples(examples, directory):
    assert examples
    for example in examples:
        script = directory / "example.py"
        script.write_text(example)
        runpy.run_path(str(script))


def test_doc_examples_run(tmp_path):
    run_examples([example for example in EXAMPLES if "pyquil" not in example], tmp_path)


@pytest.mark.pyquil_in_process
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_pyquil_doc_examples_run(tmp_path):
    run_examples([example for example in EXAMPLES if "pyquil" in example], tmp_path)
