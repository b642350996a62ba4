"""Tables as people save them: read for analysis, and handed back with added columns."""

from testsize.inputs.nested import paths_in
from testsize.inputs.roles.partitions import find_partitions
from testsize.inputs.roles.table import MODEL_FILE, roles_of
from testsize.inputs.tables.reading import open_table, read_table
from testsize.inputs.tables.writing import TableFile, format_of

__all__ = [
    "MODEL_FILE",
    "TableFile",
    "find_partitions",
    "format_of",
    "open_table",
    "paths_in",
    "read_table",
    "roles_of",
]
