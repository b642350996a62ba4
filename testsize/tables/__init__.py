"""Tables as people save them: read for analysis, and handed back with added columns."""

from testsize.tables.reading import open_table, read_table
from testsize.tables.roles import roles_of
from testsize.tables.writing import TableFile, check_output

__all__ = ["TableFile", "check_output", "open_table", "read_table", "roles_of"]
