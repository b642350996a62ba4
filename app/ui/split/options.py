"""Every keyword of `split` and `audit` that the page can give, as an input."""

from testsize.metrics import METRICS
from ui.columns import SHARED, Input, choice, column, columns, flag, label_of, number, text

_OF_BOTH: dict[str, Input] = SHARED | {
    "cluster": columns(
        "Unit to keep whole", "Such as the donor: all its rows go to one side. Several columns make one id.", "Choose"
    ),
    "together": columns("Also keep whole", "Further ids, such as a family or a batch."),
    "site": column("Site", "Such as the hospital. Unless the model is for new sites, each may be on both sides."),
    "y": column("Outcome", "Its events are counted and, where that is fair, shared out."),
    "time": column("Date", "The test set's rows come last in it.", "Choose"),
    "gap": text("Gap before the test set", "In days, or in the column's own units."),
    "duplicates": columns("Rows are copies if equal in", "The audit then calls such rows a leak.", "All columns"),
    "covariates": columns("Compare only", "These may be on both sides, and are not taken for ids.", "All columns"),
}
TO_SPLIT: dict[str, Input] = _OF_BOTH | {
    "coordinates": columns(
        "Coordinates", "The two columns that place a row: x or longitude first.", "Choose two", True
    ),
    "degrees": flag("They are longitude and latitude", "Distances are then in km."),
    "block_size": number("Side of a block", "Whole square blocks are held out.", "Such as 25", 1.0),
    "buffer": number("Buffer", "Training rows this near a test row are dropped. It may be 0.", "Such as 5", 1.0),
    "validation": number("Validation share", "A second holdout, for tuning.", step=0.05),
    "validation_rows": number("Validation rows", "How many rows to hold out for tuning.", step=1),
    "validation_clusters": number("Validation units", "How many units to hold out for tuning.", step=1),
    "inner_folds": number("Inner folds", "For tuning within each fold.", step=1),
    "validation_cutoff": text("First date of the validation set", "Written as year-month-day."),
    "folds": number("Folds", "Divides the training rows for cross-validation.", step=1),
    "repeats": number("Repeats", "Draws the folds again. That steadies the estimate, but is no new evidence.", "1", 1),
    "spanning": choice(
        "A unit that spans the date",
        "Keeping it on both sides can leak.",
        {
            None: "Train on it, and drop its later rows",
            "test": "Test on it, and drop its earlier rows",
            "exclude": "Drop it",
            "both": "Keep it on both sides",
        },
    ),
    "stratify": columns("Also balance", "Columns whose mix should be alike on both sides."),
    "rng": number("Seed", "Drawn for you. The same seed gives the same split.", "Give one", 1),
    "id": columns("Row id", "The manifest lists the test rows by it.", "Add a column that numbers them"),
    "metrics": lambda form, source, keyword, start: form.some_of(
        keyword,
        "Metrics",
        "The manifest records them before any result is seen.",
        list(METRICS),
        (),
        "The plan's, if any",
    ),
    "threshold": number("Threshold", "Predictions from this value up will be called positive.", "The plan's, if any"),
}
TO_AUDIT: dict[str, Input] = _OF_BOTH | {
    "partition": column("Partition", "The column that says train or test.", "Choose"),
    "test": label_of(
        "partition", "The test set's label", "Needed only if it is not a usual word, such as test.", "Usual"
    ),
    "id": columns("Row id", "Finds rows that are on both sides."),
    "time": column("Date", "Checks that training comes before the test."),
    "by": columns("Subgroups", "Checks that the test set has each of them."),
}
