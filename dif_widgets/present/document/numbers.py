"""Numbers as readers see them."""

import math

NOT_AVAILABLE = "–"
LARGEST_EXPONENT = 700  # beyond this, an odds ratio overflows


def fixed(value: float, decimals: int = 2) -> str:
    if not math.isfinite(value):
        return NOT_AVAILABLE
    text = f"{value:,.{decimals}f}"
    rounds_to_zero = not text.strip("-0.")
    return text.replace("-", "" if rounds_to_zero else "−")


def whole(value: float) -> str:
    return fixed(value, 0)


def tenths(value: float) -> str:
    return fixed(value, 1)


def thousandths(value: float) -> str:
    return fixed(value, 3)


def percent(share: float) -> str:
    return f"{fixed(100 * share, 1)}%" if math.isfinite(share) else NOT_AVAILABLE


def precise(value: float, guide: float | None = None) -> str:
    """Format a value with enough decimals for two digits of `guide`, such as a standard error, or else of itself."""
    size = abs(guide if guide and math.isfinite(guide) else value)
    if not math.isfinite(value) or size == 0:
        return fixed(value)
    if size < 1e-5 or abs(value) >= 1e9:
        return f"{value:.2e}".replace("-", "−")
    return fixed(value, 0 if size >= 100 else max(2, 1 - math.floor(math.log10(size))))


def p_value(value: float) -> str:
    if value < 0.001:
        return "< .001"
    return "> .999" if value > 0.999 else fixed(value, 3).removeprefix("0")


def p_clause(value: float) -> str:
    text = p_value(value)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def stars(value: float) -> str:
    return "*" * sum(value < level for level in (0.05, 0.01, 0.001))


def span(low: float, high: float) -> str:
    guide = (high - low) / 2
    return NOT_AVAILABLE if math.isnan(guide) else f"{precise(low, guide)} to {precise(high, guide)}"


def confidence(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def chi_square(statistic: float, df: float, p: float) -> str:
    return f"χ²({df:g}) = {fixed(statistic)}, {p_clause(p)}"
