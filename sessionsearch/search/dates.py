"""Dates as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from sessionsearch.errors import SessionSearchError
from sessionsearch.model import timestamp

When = str | date | datetime

AGO = re.compile(r"(?:last |past )?(\d{1,5}|an? |(?<=st )) ?([a-z]+?)s?(?: ago)?")
NUMERIC = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)")
HOURS = {"min": 1 / 60, "minute": 1 / 60, "h": 1, "hr": 1, "hour": 1, "d": 24, "day": 24, "w": 168, "wk": 168}
HOURS |= {"week": 168, "mo": 720, "month": 720, "y": 8760, "yr": 8760, "year": 8760}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
MONTH_FORMATS = ("%Y-%m", "%Y/%m", "%B %Y", "%b %Y")
MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
MENTION = rf"\b(?:(?:\d\d? )?(?:{MONTH})(?: \d\d?)? \d{{4}}|\d{{4}}-\d\d-\d\d|yesterday)\b"
TOLD_WITHIN = timedelta(days=7)
EXAMPLES = "write it like 2026-07-01, 2026-07-01T14:30, yesterday or 2w"


def period(when: When) -> tuple[str, str]:
    """The first and last timestamp of what `when` names: a moment, or a whole local day, month or year."""
    try:
        start, after = _parse(when.isoformat() if isinstance(when, date) else when)
        return timestamp(start), timestamp(after - timedelta(milliseconds=1) if after else start)
    except (ValueError, OverflowError, OSError) as error:
        raise SessionSearchError(f"{when!r} is not a date: {EXAMPLES}") from error


def mentioned_period(text: str) -> tuple[str, str] | None:
    """When a session may have taken place that tells of a day or month named in `text`."""
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", "", text.lower())
    with suppress(ValueError, OverflowError, OSError, SessionSearchError):
        if mention := re.search(MENTION, plain):
            start, after = _parse(mention[0])
            return timestamp(start), timestamp((after or start) + TOLD_WITHIN)
    return None


def _parse(typed: str) -> tuple[datetime, datetime | None]:
    text = " ".join(typed.lower().replace(",", " ").split())
    now = datetime.now()
    if text == "this week":
        return _midnight(now) - timedelta(days=now.weekday()), _midnight(now) + timedelta(days=7 - now.weekday())
    text = {"this month": f"{now:%Y-%m}", "this year": f"{now:%Y}"}.get(text, text)
    if this_year := _matching(f"{text} {now.year}", [f for f in DAY_FORMATS + MONTH_FORMATS if "%b" in f.lower()]):
        text += f" {now.year - (this_year > now)}"  # the last time that it came round
    if day := _day(text):
        return day, day + timedelta(days=1)
    if month := _matching(text, MONTH_FORMATS):
        return month, (month + timedelta(days=31)).replace(day=1)
    if year := _matching(text, ("%Y",)):
        return year, year.replace(year=year.year + 1)
    if text == "now":
        return now, None
    if ago := AGO.fullmatch(text):
        count = int(ago[1]) if ago[1].isdigit() else 1
        if ago[2] == "m":
            raise SessionSearchError(f"{typed!r} is ambiguous: write {count}min or {count}mo")
        if ago[2] in HOURS:
            return now - timedelta(hours=count * HOURS[ago[2]]), None
    return datetime.fromisoformat(text.upper()), None


def _day(text: str) -> datetime | None:
    today = _midnight(datetime.now())
    if text in ("today", "yesterday"):
        return today - timedelta(days=text == "yesterday")
    if (weekday := text.removeprefix("last ")) in WEEKDAYS:
        return today - timedelta(days=(today.weekday() - WEEKDAYS.index(weekday)) % 7 or 7 * (weekday != text))
    if numeric := NUMERIC.fullmatch(text):
        first, second, year = map(int, numeric.groups())
        if year < 100 or (first != second and max(first, second) <= 12):
            raise SessionSearchError(f"{text!r} is ambiguous, as day and month can be read either way: {EXAMPLES}")
        return datetime(year, min(first, second), max(first, second))
    return _matching(text, DAY_FORMATS)


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def _matching(text: str, formats: Sequence[str]) -> datetime | None:
    for layout in formats:
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    return None
