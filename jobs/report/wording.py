"""Numbers and names as people read them."""

import re

_CONTROLS = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]")
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


def money(price: float | None, currency: str | None, decimals: int = 2) -> str:
    """A price such as $12.99 or 12.99 CHF; a dash when there is none."""
    if price is None:
        return "-"
    amount = f"{price:,.{decimals}f}"
    if currency in SYMBOLS:
        return SYMBOLS[currency] + amount
    return f"{amount} {currency}" if currency else amount


def plural(count: int, one: str, many: str | None = None) -> str:
    """The count with its noun: "1 family", "2,000 families"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """To two significant digits, as no share is known better: 0.35%, 4.1%, 16%."""
    return f"{share:.{0 if share >= 0.0995 or not share else 1 if share >= 0.00995 else 2}%}"


def points(gap: float) -> str:
    return f"{100 * gap:+z.1f}"


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def one_line(text: str, limit: int) -> str:
    """Users' text, cut to `limit` and without the control characters a terminal would obey."""
    line = " ".join(printable(text).split())
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit * 3 // 4, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:-") + "…"


def change(ratio: float) -> str:
    """A rate ratio in words: 1.12 is "12% more", 0.996 is "0.4% fewer"."""
    size = abs(ratio - 1)
    return f"{size:,.{0 if size >= 0.0095 else 1}%} {'fewer' if ratio < 1 else 'more'}"
