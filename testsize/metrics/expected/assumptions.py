"""What a planner assumes of one model and of the rows to come."""

import math
from dataclasses import dataclass

from testsize.inputs.options import number
from testsize.metrics.expected.risks import Risks, binormal_risks, read_risks
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option, as_subject, joined
from testsize.support.wording import listed

# Room for figures that were rounded to two digits.
PREVALENCE_SLACK, AUC_SLACK, RATE_SLACK = 0.05, 0.02, 0.01
BINORMAL = "a calibrated model whose log odds are normal in each class"

# The assumptions that a result rests on, each with what was taken for granted about it, if anything.
Basis = dict[str, str]
Way = str | tuple[str, ...]  # to supply what a plan lacks: a keyword, a phrase, or keywords that go together


def basis_of(*given: str, **taken: str) -> Basis:
    return dict.fromkeys(given, "") | taken


@dataclass(frozen=True)
class Assumptions:
    """The arguments of `plan` that have these names, for one model. Each is within its own range."""

    metric: str
    expected: float | None = None
    prevalence: float | None = None
    auc: float | None = None
    risks: str | tuple[float, ...] | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    threshold: float | None = None
    at_sensitivity: float | None = None
    at_specificity: float | None = None
    sd: float | None = None
    skewness: float | None = None
    bounds: tuple[float, float] | None = None
    r2: float | None = None
    outcome_sd: float | None = None
    outcome_mean: float | None = None
    c_index: float | None = None
    censoring: float | None = None
    competing: float | None = None
    horizon: float | None = None

    def required(self, name: str, low: float = -math.inf, high: float = math.inf) -> float:
        """An assumption that the metric cannot do without, within the range that the metric allows."""
        if (value := getattr(self, name)) is None:
            raise self.missing(name)
        return number(name, value, low, high)

    def missing(self, *ways: Way) -> InputError:
        each = (listed(map(Option, way)) if isinstance(way, tuple) else as_subject(way) for way in (*ways, "pilot"))
        return InputError(f"To plan for {self.metric}, give ", joined("; or ", each), ".")

    @property
    def has_risks(self) -> bool:
        return self.risks is not None or self.auc is not None

    def calibrated_model(self) -> tuple[Risks, Basis]:
        """The stated distribution of risks, or the one that an AUC and a prevalence imply."""
        if self.risks is None:
            if self.auc is None or self.prevalence is None:
                raise self.missing(("auc", "prevalence"), "risks")
            risks, words = binormal_risks(self.required("auc", 0.5, 1), self.prevalence), BINORMAL
        else:
            risks = read_risks(self.risks)
            words = f"a calibrated model (prevalence {risks.prevalence:.3g}, AUC {risks.auc:.3f})"
            slack = PREVALENCE_SLACK * min(risks.prevalence, 1 - risks.prevalence)
            self.check_agrees(risks.prevalence, ["risks"], slack, "prevalence")
            self.check_agrees(risks.auc, ["risks"], AUC_SLACK, "auc")
        return risks, basis_of("auc", "prevalence", risks=words)

    def known_prevalence(self) -> tuple[float | None, Basis]:
        if self.risks is None:
            return self.prevalence, basis_of("prevalence")
        risks, basis = self.calibrated_model()
        return self.prevalence or risks.prevalence, basis

    def required_prevalence(self) -> float:
        if (prevalence := self.known_prevalence()[0]) is None:
            raise self.missing(Message(Option("prevalence"), ", the share of rows that are events"))
        return prevalence

    def check_ideal(self, ideal: float) -> None:
        if self.expected not in (None, ideal):
            raise InputError(
                f"From assumptions, {self.metric} is planned for a calibrated model, where it is {ideal:g} and not "
                f"{self.expected:g}. Leave out ",
                Option("expected"),
                ", or plan from a pilot.",
            )

    def check_agrees(self, implied: float, sources: list[str], slack: float, name: str = "expected") -> None:
        """Refuse a stated value that the other assumptions rule out."""
        if (stated := getattr(self, name)) is not None and abs(stated - implied) > slack:
            given = listed(Option(source) for source in sources if getattr(self, source) is not None)
            raise InputError(
                Option(name),
                f" is {stated:g}, but from ",
                given,
                f" it would be {implied:.3g}. Correct one, or leave it out.",
            )
