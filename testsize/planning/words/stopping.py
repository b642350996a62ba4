"""A schedule of looks, in words."""

from collections.abc import Sequence

from testsize.planning.result import PlannedLook, Saving
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, level_text, listed, plural


def on_saving(saving: Saving) -> str:
    used = counted(saving.rows, "row") if saving.labels is None else counted(saving.labels, "label")
    change = f"{abs(saving.share):.0%} {'fewer' if saving.share >= 0 else 'more'}"
    return f"If the assumptions hold, it stops after {used} on average, {change} than with a single look."


def on_method(looks: Sequence[PlannedLook], nouns: Nouns) -> str:
    unit = "sites" if looks[0].sites else "clusters" if looks[0].clusters else "rows"
    sizes = listed((f"{getattr(look, unit):,}" for look in looks), most=len(looks))
    levels = listed((level_text(look.confidence_level) for look in looks), most=len(looks))
    return (
        f"That size is the most. The {plural(nouns.for_kind(unit))} will be labelled in a random order that is fixed "
        f"beforehand, and tested after {sizes} of them, with one-sided {levels} limits from Lan and DeMets's "
        "O'Brien-Fleming spending function, made stricter before the last look for the number of units. "
        "Labelling stops once the bound is shown or refuted."
    )
