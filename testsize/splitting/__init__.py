"""Split a table by the right unit, audit any split, and count the looks at a locked test set."""

from testsize.splitting.auditing import Audit, audit
from testsize.splitting.folds import Folds
from testsize.splitting.holdout import Split, split
from testsize.splitting.leaks import Leak
from testsize.splitting.lock import Look, record_look
from testsize.splitting.manifest import Manifest, open_manifest
from testsize.splitting.shifts import Shift
from testsize.splitting.tally import Part

__all__ = [
    "Audit",
    "Folds",
    "Leak",
    "Look",
    "Manifest",
    "Part",
    "Shift",
    "Split",
    "audit",
    "open_manifest",
    "record_look",
    "split",
]
