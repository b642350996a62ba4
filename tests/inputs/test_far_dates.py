"""Dates beyond the years 1677 to 2262, which pandas 2 cannot read by itself."""

import io
from datetime import datetime

import pytest

import testsize as ts


def read(cells, **options):
    return ts.read_table(io.BytesIO("\n".join(["day", *cells]).encode()), dates="day", **options)["day"].tolist()


@pytest.mark.parametrize(
    ("cells", "options", "far"),
    [
        (["1650-02-28", "2020-02-01"], {}, datetime(1650, 2, 28)),
        (["31/12/9999 10:30", "01/02/2020"], {}, datetime(9999, 12, 31, 10, 30)),
        (["2290-06-01T10:00+01:00", "2020-02-01T00:00+01:00"], {}, datetime(2290, 6, 1, 10)),
        (["150000.5", "43862"], {"date_format": "excel"}, datetime(2310, 9, 7, 12)),
    ],
)
def test_a_far_date_is_read_beside_a_near_one(cells, options, far):
    assert read(cells, **options) == [far, datetime(2020, 2, 1)]


@pytest.mark.parametrize("cell", ["1650-13-01", "1650-02-29"])
def test_a_far_day_that_does_not_exist_is_refused(cell):
    with pytest.raises(ts.InputError, match=cell):
        read(["2020-02-01", cell])
