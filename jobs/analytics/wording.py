"""Numbers and names as people read them."""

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


def one_line(text: str, limit: int) -> str:
    """Users' text, cut to `limit` and without the control characters a terminal would obey."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def change(ratio: float) -> str:
    """A rate ratio in words: 1.12 is "12% more", 0.996 is "0.4% fewer"."""
    size = abs(ratio - 1)
    return f"{size:,.{0 if size >= 0.0095 else 1}%} {'fewer' if ratio < 1 else 'more'}"
