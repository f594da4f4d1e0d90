"""The current time, and parsing and formatting times in a course's time zone."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from exercises.errors import InputError, quote_value
from exercises.languages import ENGLISH, get_current_language
from exercises.text import Text

END_OF_DAY = time(23, 59)
YEARS = range(2000, 2200)
BUDDHIST_ERA = 543
# Babel knows only the Gregorian calendar.
BUDDHIST_DATES = {"th": "d MMM 'พ.ศ. {year}'"}


def now() -> datetime:
    """Return the current time in UTC. Call it as `clock.now()`, so that tests can patch it."""
    return datetime.now(UTC)


def parse_local_time(value: datetime | date | str, timezone: str, default_time: time = END_OF_DAY) -> datetime:
    """Return the UTC time that `value` denotes in `timezone`. A date alone is taken at `default_time`."""
    if isinstance(value, str):
        text = value.strip()
        if year := re.match("([0-9]{4})-", text):  # checked first: 29 February 2571 is valid only in the Buddhist era
            _reject_buddhist_year(int(year[1]))
        try:
            value = date.fromisoformat(text) if len(text) <= len("2027-03-01") else datetime.fromisoformat(text)
        except ValueError:
            message = Text("{text} is not a time; write it like 2027-03-01 23:59", text=quote_value(value))
            raise InputError(message) from None
    timestamp = value if isinstance(value, datetime) else datetime.combine(value, default_time)
    _reject_buddhist_year(timestamp.year)
    if timestamp.year not in YEARS:
        values = {"min_year": YEARS[0], "max_year": YEARS[-1], "year": timestamp.year}
        raise InputError(Text("year must be between {min_year} and {max_year}, got {year}", **values))
    if timestamp.tzinfo is None:
        timestamp = timestamp.replace(tzinfo=ZoneInfo(timezone))
        if timestamp.utcoffset() != timestamp.replace(fold=1).utcoffset():
            message = Text(
                "the clocks change at {time} in {zone}; choose another time, or add its offset from UTC",
                time=f"{timestamp:%Y-%m-%d %H:%M}",
                zone=timezone,
            )
            raise InputError(message)
    return timestamp.astimezone(UTC)


def _reject_buddhist_year(year: int) -> None:
    if year - BUDDHIST_ERA in YEARS:
        raise InputError(Text("is {year} a Buddhist-era year? Write {meant}", year=year, meant=year - BUDDHIST_ERA))


def add_local_days(timestamp: datetime, days: int, timezone: str) -> datetime:
    """Add `days` and keep the local time of day, also across a daylight saving change."""
    return (timestamp.astimezone(ZoneInfo(timezone)) + timedelta(days=days)).astimezone(UTC)


def format_time(timestamp: datetime, timezone: str) -> str:
    """Format `timestamp` in `timezone` and the current language. English uses the ISO date order."""
    local_time, language = timestamp.astimezone(ZoneInfo(timezone)), get_current_language()
    if language == ENGLISH:
        name = local_time.tzname() or ""
        zone = name if name.isalpha() else f"UTC{name}"
        return f"{local_time.date()} {local_time.time().isoformat('minutes')} {zone}"
    from babel.dates import format_date

    pattern = BUDDHIST_DATES.get(language, "long").format(year=local_time.year + BUDDHIST_ERA)
    offset = f"{local_time:%z}".removesuffix("00")
    return f"{format_date(local_time, pattern, language.replace('-', '_'))} {local_time:%H:%M} UTC{offset}"
