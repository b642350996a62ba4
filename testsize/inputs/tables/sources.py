"""A file's bytes, within the size limit. Nothing here writes to disk."""

from __future__ import annotations

import gzip
import io
import math
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from testsize.support.errors import InputError
from testsize.support.files import identity, user_path
from testsize.support.messages import Option

Source = str | PathLike[str] | IO[bytes]
MAX_MEGABYTES = 1000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CHUNK = 1 << 24


@dataclass(frozen=True)
class InputFile:
    name: str  # as messages give it
    file: IO[bytes]  # unpacked, and able to seek
    max_megabytes: float
    identity: tuple[int, int] | None  # of the file on disk, if there is one

    def starts_with(self, *marks: bytes) -> bool:
        """Formats are told by their first bytes, since pipes have no name and names can be wrong."""
        start = self.file.read(8)
        self.file.seek(0)
        return start.startswith(marks)

    def check_size(self, size: float, advice: str = "Save only the rows and columns that you need") -> None:
        if size > self.max_megabytes * 1e6:
            raise InputError(
                f"{self.name} holds more than the limit of {self.max_megabytes:,g} MB once unpacked. {advice}, or "
                "raise ",
                Option("max_megabytes"),
                ".",
            )

    def size(self) -> int:
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        return size

    def read(self) -> bytes:
        self.check_size(self.size())
        return self.file.read()

    def text(self, encoding: str | None) -> tuple[bytes, str]:
        """The text as UTF-8 without a byte-order mark, and the encoding that it came in."""
        data = self.read()
        encoding = encoding or self._encoding(data)
        try:
            text = data.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{self.name} cannot be read with ", Option("encoding", encoding), f": {error}.") from None
        if re.match(rb"[^\r\n\0]*+\0", text):
            raise InputError(
                f"{self.name} is not a table of text. If it is UTF-16 text, use ", Option("encoding", "utf-16-le"), "."
            )
        return text, encoding

    def _encoding(self, data: bytes) -> str:
        # A table is not prose: from its few accents, a judgement among all encodings often picks the wrong letters.
        found = from_bytes(
            data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
        ).best()
        if found is None:
            raise InputError(
                f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252, nor an Excel or Parquet file. Save it as "
                "one of those, or name its encoding, as in ",
                Option("encoding", "shift_jis"),
                ".",
            )
        return "utf_8_sig" if found.bom and found.encoding == "utf_8" else found.encoding

    def damaged(self, kind: str, error: object) -> InputError:
        return InputError(f"{self.name} cannot be read as {kind} ({error}). Save or copy it again.")


@contextmanager
def opened(given: Source, max_megabytes: float) -> Iterator[InputFile]:
    with ExitStack() as stack:
        if isinstance(given, str) and given == "-":
            name, file = "<stdin>", sys.stdin.buffer
        elif isinstance(given, str | PathLike):
            path = user_path(given)
            if identity(path) is None or path.is_dir():
                raise InputError(f"There is no file at {str(path)!r}. Check the path.")
            name, file = repr(path.name), stack.enter_context(path.open("rb"))
        elif hasattr(given, "read") and not isinstance(given, io.TextIOBase):
            name, file = repr(Path(str(given.name)).name) if hasattr(given, "name") else "<file>", given
        else:
            raise InputError(Option("source"), f' must be a path, "-" or a binary file, not {type(given).__name__}.')
        source = InputFile(name, file, max_megabytes, identity(file))
        if file.seekable():
            file.seek(0)  # an upload is read again each time that the user names another column
        else:
            source = _in_memory(source, file)
        yield _unzipped(source) if source.starts_with(b"\x1f\x8b") else source


def _in_memory(source: InputFile, stream: IO[bytes] | gzip.GzipFile) -> InputFile:
    held = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        source.check_size(held.tell() + held.write(chunk))
    held.seek(0)
    return replace(source, file=held)


def _unzipped(source: InputFile) -> InputFile:
    source.check_size(source.size())
    try:
        return _in_memory(source, gzip.GzipFile(fileobj=source.file, mode="rb"))
    except (OSError, EOFError, zlib.error) as error:
        raise source.damaged("gzip", error) from None
