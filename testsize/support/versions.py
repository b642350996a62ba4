"""The versions that a result records."""

from functools import cache
from importlib.metadata import version

from testsize import __version__

_version = cache(version)  # each look-up reads a file


def versions_with(*libraries: str) -> dict[str, str]:
    """That of testsize, and then those of the libraries."""
    return {"testsize": __version__} | {name: _version(name) for name in libraries}
