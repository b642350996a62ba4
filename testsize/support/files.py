"""The one way to write a file: nothing of the user's is lost, and nothing is left half written."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from testsize.support.errors import InputError

MANIFEST_FORMAT = "testsize manifest"
WAIT_SECONDS = 60
_LOCK = re.compile(rf'(?s).{{,100}}"{MANIFEST_FORMAT}"|{{"look": 1, "time": ')  # how a manifest or its log starts
Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Output:
    """A file to write. It takes the place only of an empty file, of the same content, or of what `replaces` accepts."""

    path: Location
    content: bytes
    refusal: str  # ends the sentence "'name' already exists and ...", and gives the way out
    replaces: Callable[[Path], bool] = lambda _: False

    def check(self) -> None:
        """Refuse a path that cannot be written, or that holds something which would be lost."""
        target = writable(self.path)
        size = target.stat().st_size if target.is_file() else 0
        if not size or (size == len(self.content) and target.read_bytes() == self.content):
            return
        name = repr(os.fspath(self.path))
        if _LOCK.match(opening(target)) and not _LOCK.match(self.content[:200].decode(errors="replace")):
            raise InputError(
                f"{name} is a manifest or its log, and replacing it would unlock a test set. Choose another name."
            )
        if not self.replaces(target):
            raise InputError(f"{name} already exists and ", self.refusal)


def write(*outputs: Output) -> None:
    """Write all the files or none. Of two runs that race for a name, the second is judged by what the first wrote."""
    for output in outputs:
        output.check()
    streams = [output for output in outputs if _is_stream(user_path(output.path))]
    files = {user_path(output.path).resolve(): output for output in outputs if output not in streams}
    if len(streams) + len(files) < len(outputs):
        raise InputError("Two of the files to write have the same path. Give each its own name.")
    with ExitStack() as stack:
        drafts = {target: _draft(target, output, stack) for target, output in files.items()}
        for output in streams:
            user_path(output.path).write_bytes(output.content)
        for folder in sorted({target.parent for target in files}):
            stack.enter_context(_locked(folder))
        for output in files.values():
            output.check()
        _move_into_place(drafts, stack)


def user_path(path: Location) -> Path:
    """A path as the user gave it. As in a shell, `~` is the home folder, and `~x` a plain name unless x is a user."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise InputError(f"{path!r:.60} is not a path. Give a file's name.")
    return Path(os.path.expanduser(text))  # noqa: PTH111, since Path.expanduser raises for an unknown user


def writable(path: Location) -> Path:
    """The path, once it is known that a file can be written there."""
    given = user_path(path)
    target, problem = Path(os.path.realpath(given)), None
    try:
        with suppress(FileNotFoundError):
            given.stat()  # fails for a name that is too long, or a link that leads to itself
        if _is_stream(given):
            return given
        if target.is_dir():
            problem = "it is a folder. Name a file"
        elif not target.parent.is_dir():
            problem = "its folder does not exist. Create it first"
        elif not all(os.access(each, os.W_OK) for each in (target.parent, target) if each.exists()):
            problem = "it is read-only, or its folder is. Choose another name"
    except OSError as error:
        problem = f"{error.strerror}. Choose another name"
    if problem:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {problem}.")
    return given


def identity(file: Location | IO[Any]) -> tuple[int, int] | None:
    """What tells one existing file from another, however it is spelled, linked or redirected."""
    try:
        found = user_path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return found.st_dev, found.st_ino


def check_not_among(path: Location, inputs: Iterable[tuple[int, int] | None]) -> None:
    """Refuse to write over a file that is being read, given each one's `identity`."""
    if identity(path) in set(inputs) - {None}:
        raise InputError(f"{os.fspath(path)!r} is already an input, which is never changed. Choose another name.")


def opening(path: Path, size: int = 4096) -> str:
    """A file's first characters, which tell what it is."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(size)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def _scratch(beside: Path, stack: ExitStack) -> Path:
    path = beside.with_name(f".testsize-{os.urandom(8).hex()}.tmp")
    stack.callback(path.unlink, missing_ok=True)
    return path


def _draft(target: Path, output: Output, stack: ExitStack) -> Path:
    draft = _scratch(target, stack)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(output.content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(output.path)) from None  # the user's file, not the draft
    return draft


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One run at a time moves files into a folder. The system frees the lock if that run dies."""
    from filelock import FileLock, Timeout

    marker = folder / ".testsize.lock"
    try:
        lock = FileLock(marker, mode=0o666).acquire(WAIT_SECONDS)  # a folder may be shared between users
    except Timeout:
        raise InputError(f"Another run has been writing to {str(folder)!r} for {WAIT_SECONDS} s. Try again.") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                marker.unlink()  # while it is held, so that a run which is waiting locks a new one


def _move_into_place(drafts: dict[Path, Path], stack: ExitStack) -> None:
    """Each move is one step. If a later one fails, the earlier ones are undone."""
    with ExitStack() as undo:
        for later, (target, draft) in zip(reversed(range(len(drafts))), drafts.items(), strict=True):
            earlier = shutil.copy2(target, _scratch(target, stack)) if later and target.exists() else None
            draft.replace(target)
            if earlier:
                undo.callback(Path(earlier).replace, target)
            elif later:
                undo.callback(target.unlink)
        undo.pop_all()
