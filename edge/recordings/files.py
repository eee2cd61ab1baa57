"""Reading a file within a limit, and writing one so that a power cut leaves it whole or absent."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from edge.core.errors import InputError

MEGABYTE = 1_000_000
TOO_NEW = "a newer edge-capture wrote it; upgrade to read it"
PARTIAL_SUFFIX = ".partial"


@contextlib.contextmanager
def open_limited(path: Path, megabytes: int) -> Iterator[BinaryIO]:
    try:
        size = path.stat().st_size
        if size > megabytes * MEGABYTE:
            raise InputError(f"the file has {size // MEGABYTE} MB; the limit is {megabytes} MB")
        if size == 0:
            raise InputError("the file is empty")
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise unreadable(error) from error


def read_limited(path: Path, megabytes: int) -> bytes:
    with open_limited(path, megabytes) as stream:
        return stream.read()


def unreadable(error: OSError) -> InputError:
    return InputError(f"the file cannot be read: {error.strerror}")


def check_size(width: int, height: int, megapixels: int) -> None:
    if width * height > megapixels * 1_000_000:
        raise InputError(f"it has {width}x{height} pixels; the limit is {megapixels} megapixels")


def printable(name: str | Path) -> str:
    """A file's name as text that JSON and SQLite accept, whatever bytes it holds."""
    return os.fsencode(name).decode(errors="backslashreplace")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose content becomes `path` in one step, once it is on the disk."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()  # nor must a link
    make_folder(path.parent)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
    _sync_folder(path.parent)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # network shares may not sync a folder
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
