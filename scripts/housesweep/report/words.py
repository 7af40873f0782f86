"""Numbers and names as a reader sees them, in figures and on pages alike."""

import datetime
import math
import textwrap
from collections.abc import Sequence
from typing import Any

NOTHING, BLANK = "–", "(blank)"


def money(value: float, like: float | None = None) -> str:
    """Currencies differ in size, so decimals follow the size of `like`, or of the value itself."""
    size = abs(value if like is None else like)
    if not math.isfinite(size) or size >= 1000 or size == 0:
        return fixed(value, 0)
    return fixed(value, max(2, 2 - math.floor(math.log10(size))))


def error_text(value: float, like: float | None = None) -> str:
    """An error on the log scale gets one digit more, since models differ in the last."""
    size = abs(value if like is None else like)
    return money(value, like=size / 10 if size < 1 else size)


def in_currency(amount: str, currency: str | None) -> str:
    """A sign such as $ goes before a formatted amount, and a word such as kr after it."""
    if not currency or amount == NOTHING:
        return amount
    if currency[-1].isalpha() or currency.endswith("."):
        return f"{amount}\N{NO-BREAK SPACE}{currency}"
    digits = amount.lstrip("+−")
    return f"{amount.removesuffix(digits)}{currency}{digits}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def fixed(value: float, decimals: int = 0) -> str:
    if not math.isfinite(value):
        return NOTHING
    return f"{value:z,.{decimals}f}".replace("-", "−")


def number(value: float) -> str:
    """As many decimals as the value has, and thousands marks."""
    if abs(value) >= 1e9 or not math.isfinite(value):
        return fixed(value)
    return f"{value:z,.10g}".replace("-", "−")


def rounded(value: float, digits: int = 3) -> str:
    """To significant digits, but never dropping a digit before the point."""
    return fixed(value) if abs(value) >= 10**digits else number(float(f"{value:.{digits}g}"))


def percent(share: float, decimals: int = 0) -> str:
    return f"{fixed(100 * share, decimals)}%" if math.isfinite(share) else NOTHING


def signed(text: str) -> str:
    """Mark a formatted number as a rise, unless it is a fall or zero."""
    return text if text.startswith("−") or not text.strip("0.,%–") else f"+{text}"


def cell_text(value: Any) -> str:
    """A cell of the user's table. It may be a year or a code, so it gets no thousands marks."""
    if value is None or value != value:
        return BLANK
    return f"{value:.12g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(text: object, length: int) -> str:
    """On one line. The middle goes, because long names tend to differ at their ends."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())
    if len(line) <= length:
        return line
    tail = (length - 1) // 2
    return f"{line[: length - 1 - tail]}…{line[-tail:]}"


def wrapped(text: str, width: int, lines: int) -> str:
    length = width * lines
    while len(parts := textwrap.wrap(shortened(text, length), width)) > lines:
        length -= 2
    return "\n".join(parts)
