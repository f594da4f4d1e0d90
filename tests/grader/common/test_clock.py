from datetime import UTC, datetime

import pytest

from exercises import InputError
from grader.common import clock


@pytest.mark.parametrize(
    ("written", "zone", "utc"),
    [
        ("2027-03-13 23:59", "America/New_York", "2027-03-14 04:59"),
        ("2027-03-14 23:59", "America/New_York", "2027-03-15 03:59"),
        ("2027-03-01", "Asia/Bangkok", "2027-03-01 16:59"),
        ("2027-11-07T01:30-05:00", "America/New_York", "2027-11-07 06:30"),
    ],
)
def test_a_time_is_read_in_the_courses_zone(written, zone, utc):
    assert clock.parse_local_time(written, zone) == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("2027-03-14 02:30", "the clocks change"),
        ("2027-11-07 01:30", "the clocks change"),
        ("2570-03-01", "Write 2027"),
        ("1/3/2027", "is not a time"),
    ],
)
def test_a_doubtful_time_is_queried(written, message):
    with pytest.raises(InputError, match=message):
        clock.parse_local_time(written, "America/New_York")


def test_a_zone_with_no_letters_is_shown_by_its_offset():
    assert clock.format_time(datetime(2027, 3, 1, 16, 59, tzinfo=UTC), "Asia/Bangkok") == "2027-03-01 23:59 UTC+07"
