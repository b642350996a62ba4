"""The versions that a result records."""

from importlib.metadata import version

from testsize import __version__


def versions_with(*libraries: str) -> dict[str, str]:
    """That of testsize, and then those of the libraries."""
    return {"testsize": __version__} | {name: version(name) for name in libraries}
