"""When two spellings are the same value."""

import re
import unicodedata
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]{1,3})?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")  # 1,000 is a thousand or one, by country
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0")
# As Excel writes them in English, French, German, Spanish, Italian, Portuguese and Dutch.
_TRUTH = dict.fromkeys(("true", "vrai", "wahr", "verdadero", "vero", "verdadeiro", "waar"), Decimal(1))
_TRUTH |= dict.fromkeys(("false", "faux", "falsch", "falso", "onwaar"), Decimal(0))
_INVISIBLE = dict.fromkeys((0x200B, 0xFEFF, 0))  # fixed-width exports pad with NUL


def tidy(text: str) -> str:
    """Without padding or doubled spaces, and with accents composed."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


def fold(text: str) -> str:
    return tidy(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def meaning(text: str) -> str | Decimal:
    """Equal for spellings that differ only by padding, case, Unicode form or how a number is written."""
    folded = fold(text)
    if _NUMBER.fullmatch(folded) and not _THOUSANDS.fullmatch(folded):
        return Decimal(folded.replace(",", "."))
    return _TRUTH.get(folded, folded)


def group_identity(name: str) -> str:
    """For slices. Narrower than `meaning`: 1.10 is not version 1.1, nor 01 the code 1."""
    folded = fold(name)
    whole = _WHOLE.fullmatch(folded)
    return whole[1] if whole else folded
