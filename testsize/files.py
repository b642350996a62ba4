"""Writing a file so that it is never left half written, and nothing that matters is lost."""

import os
import shutil
from pathlib import Path

from testsize.errors import InputError

MANIFEST_FORMAT = "testsize manifest"


def write_atomic(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Put `content` at `path` in one step, or leave what was there. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    given = Path(path).expanduser()
    check_folder(given)
    try:
        if given.exists() and not given.is_file():
            given.write_bytes(data)  # a pipe or a device, which must not be replaced
        else:
            _replace(given.resolve(), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from None  # name the user's file, not the draft


def check_folder(path: Path) -> None:
    if not path.expanduser().parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: its folder does not exist. Create it first.")


def check_no_manifest(path: str | os.PathLike[str]) -> None:
    """Refuse to save a result over a test set's lock, which names its format at the top."""
    if (target := Path(path).expanduser()).is_file():
        with target.open("rb") as file:
            if f'"{MANIFEST_FORMAT}"'.encode() in file.read(100):
                raise InputError(
                    f"{str(path)!r} is a manifest, and replacing it would unlock a test set. Choose another name."
                )


def same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Whether two paths, however they are spelled or linked, lead to one existing file."""
    first, second = Path(one).expanduser(), Path(other).expanduser()
    return first.exists() and second.exists() and first.samefile(second)


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".testsize-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # a read-only file stays protected, though its folder allows a rename
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
