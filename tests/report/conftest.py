import pytest
from typer.testing import CliRunner

from qcross.cli import app


@pytest.fixture(name="cli_runner")
def provide_cli_runner(tmp_path, monkeypatch):
    """Return a function that runs a command in an empty directory, on a pipe or on a terminal of width `columns`."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, columns=None):
        environment = {
            "TTY_COMPATIBLE": "1" if columns else "0",
            "COLUMNS": str(columns or 80),
            "TERM": "xterm",
        }
        result = CliRunner().invoke(app, list(map(str, arguments)), env=environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_command
