import inspect
from functools import partialmethod

from click.testing import CliRunner, Result

if "mix_stderr" in inspect.signature(CliRunner).parameters:  # click 8.1's runner, made to capture as later ones do
    CliRunner.__init__ = partialmethod(CliRunner.__init__, mix_stderr=False)
    Result.output = property(lambda result: result.stdout + result.stderr)
