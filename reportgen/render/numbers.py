"""Numbers and dates as a language writes them, never rounded into something false."""

from collections.abc import Iterable
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from math import floor, log10
from typing import Literal, NamedTuple

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from reportgen.errors import ConfigError

MOST_DIGITS = 15
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class Number(NamedTuple):
    value: float
    digits: int | None = None  # the decimals that are printed
    percent: bool = False  # printed times 100


Role = Literal["value", "count", "total", "low", "high"]


class Numeral(str):
    """Printed figures that keep their numbers, so that a spreadsheet need not parse them."""

    numbers: dict[Role, Number]


def numeral(text: str, numbers: dict[Role, Number]) -> Numeral:
    printed = Numeral(text)
    printed.numbers = numbers
    return printed


def _rounded(value: float, digits: int, scale: int = 1) -> Decimal:
    # Fifteen figures drop binary noise, so that 0.0625 and 6.15 round as they do on paper.
    exact = _WIDE.multiply(Decimal(value if isinstance(value, int) else f"{value:.15g}"), scale)
    return exact.quantize(Decimal(1).scaleb(-digits), context=_WIDE)


def digits_apart(
    value: float, others: Iterable[float | None], digits: int, scale: int = 1, most: int = MOST_DIGITS
) -> int:
    """The fewest decimals, from `digits` up, at which `value` does not pass for any different other."""
    near = 2 / (scale * 10**digits)  # values further apart cannot round alike
    unequal = [other for other in others if other is not None and 1e-15 < abs(other - value) < near]
    while digits < most and any(
        _rounded(other, digits, scale) == _rounded(value, digits, scale) for other in unequal
    ):
        digits += 1
    return digits


class Numbers:
    def __init__(self, language: str, tail: float = 0.025) -> None:
        self._significance = tail, 2 * tail
        try:
            self.locale = Locale.parse(language.replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            raise ConfigError(
                f"{language!r} is no language code, such as de or pt-BR. Rename its file."
            ) from None
        symbols = self.locale.number_symbols["latn"]
        self.decimal_sign: str = symbols["decimal"]
        self._symbols = str.maketrans({",": symbols["group"], ".": symbols["decimal"], "-": "−"})

    def as_percent(self, number: str) -> str:
        pattern = self.locale.percent_formats[None]
        sign, digits = ("−", number[1:]) if number.startswith("−") else ("", number)
        text = f"{sign}{pattern.prefix[0]}{digits}{pattern.suffix[0]}"
        return numeral(text, number.numbers) if isinstance(number, Numeral) else text

    def fixed(self, value: float, digits: int, scale: int = 1, *, trim: bool = False) -> Numeral:
        number = _rounded(value, digits, scale)
        text = f"{number.copy_abs() if number.is_zero() else number:,f}"
        if trim and "." in text:
            text = text.rstrip("0").removesuffix(".")
        return self._printed(text, value, scale)

    def _printed(self, text: str, value: float, scale: int) -> Numeral:
        digits = None if "e" in text else len(text.partition(".")[2])
        return numeral(text.translate(self._symbols), {"value": Number(value, digits, scale == 100)})

    def integer(self, value: float) -> Numeral:
        return self.fixed(value, 0)

    def percent(self, value: float, digits: int = 1, *, trim: bool = False) -> str:
        digits = digits_apart(value, (0, 1), digits, 100)
        return self.as_percent(self.fixed(value, digits, 100, trim=trim))

    def decimal(self, value: float, digits: int = 3, *, trim: bool = False) -> str:
        return self.fixed(value, digits_apart(value, (-1, 0, 1), digits), trim=trim)

    def significant(self, value: float, figures: int = 2) -> str:
        """For ratios and costs: 0.031, 6.2, 81, 1,032."""
        if value == 0:
            return self.integer(0)
        digits = max(0, figures - 1 - floor(log10(abs(value))))
        return self.fixed(value, digits_apart(value, (1,), digits, most=digits + 2), trim=True)

    def exact(self, value: float, scale: int = 1) -> str:
        """A number that the user typed or will type, with all its digits."""
        number = _WIDE.multiply(Decimal(repr(value)), scale).normalize(_WIDE)
        form = ",f" if -12 < number.adjusted() < 16 else "e"
        return self._printed(format(number, form), value, scale)

    def signed(self, value: float, digits: int = 1, scale: int = 100, *, firm: bool = True) -> Numeral:
        """A `firm` value is never rounded to zero."""
        if firm:
            digits = digits_apart(value, (0,), digits, scale, most=digits + 9)
        text = self.fixed(value, digits, scale)
        return numeral(("+" if _rounded(value, digits, scale) > 0 else "") + text, text.numbers)

    def p_value(self, value: float) -> str:
        """With its relation, as in "= 0.17"; never on the wrong side of a significance level."""
        if value < 0.001:
            return f"<\u00a0{self.fixed(0.001, 3)}"
        if 0.99 < value < 1:
            return f">\u00a0{self.fixed(0.99, 2)}"
        digits = digits_apart(value, self._significance, 2 if value >= 0.1 else 3)
        return f"=\u00a0{self.fixed(value, digits, trim=value == 1)}"

    def day(self, value: date, width: str = "long") -> str:
        return format_date(value, width, locale=self.locale)
