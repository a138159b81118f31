import secrets
from pathlib import Path

from qcross.errors import BadInput


def reject_symlink(path: Path) -> Path:
    if path.is_symlink():
        raise BadInput(f"{path} is a symbolic link. Links inside a results directory are not followed.")
    return path


def write_atomically(path: Path, content: str | bytes) -> Path:
    """Replace `path` with `content` atomically, even with concurrent writers. A symlink is not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{secrets.token_hex(8)}.part")
    try:
        with temporary_path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
    return path
