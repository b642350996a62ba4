"""The Split page's inputs for a split that exists."""

from types import MappingProxyType

from ui.columns import Inputs
from ui.fields import fold
from ui.form import Form
from ui.source import Source
from ui.split.options import TO_AUDIT
from ui.split.request import Inspection
from ui.uploads import ask_for_files

MORE = "More checks"


def ask_for_audit(form: Form, source: Source) -> Inspection | str:
    """Draws the inputs. Returns what they ask for, or else what must still be chosen."""
    inputs, own, outline = Inputs(form, source, TO_AUDIT), Form(f"{form.scope}.page"), source.outline
    named = [name for name in outline.columns if name == "partition"]  # which `audit` takes, whatever its labels
    partition = inputs.ask("partition", named or outline.first("partition"))
    inputs.ask("test")
    inputs.suggest("cluster")
    inputs.suggest("site")
    inputs.ask_for_positive(inputs.suggest("y"))
    with fold(MORE, expanded=bool(own.get("deployment"))):
        inputs.ask("together")
        inputs.suggest("id")
        if inputs.ask("time"):
            inputs.ask("gap")
        for keyword in ("by", "duplicates", "covariates"):
            inputs.ask(keyword)
        help = "Shows how the test set differs from the rows that the model is meant for."
        compared = own.flag("deployment", "Compare with a sample from real use", help)
        sample = (
            ask_for_files(f"{form.scope}.sample", "Sample from real use", "With the same columns.") if compared else ()
        )
    inputs.ask_for_rest()
    if not partition:
        return "Choose the column that says train or test."
    if compared and not sample:
        return f"Under “{MORE}”, upload the sample from real use."
    return Inspection(source, MappingProxyType(dict(form.given)), next(iter(sample), None))
