import pytest

from qcross.store.files import write_atomically


def test_write_atomically_preserves_old_file_on_error(tmp_path):
    path = write_atomically(tmp_path / "report.html", "old")
    with pytest.raises(UnicodeEncodeError):
        write_atomically(path, "new \ud800")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("report.html", "old")]
