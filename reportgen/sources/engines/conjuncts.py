"""A server's `where`, cut at each outermost AND. The text of each part stays as the user wrote it."""

from sqlglot import TokenType, tokenize
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token

_OPENING = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.CASE)
_CLOSING = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.END)


def conjuncts(where: str, dialect: str) -> list[tuple[str, set[str]]]:
    """Gives each condition that `where` joins with AND, and the words of it that could name a column."""
    try:
        tokens = tokenize(where, dialect)
    except TokenError:  # the server will say what is wrong with it
        return [(where, set())]
    return [
        (
            f"({where[part[0].start : part[-1].end + 1]}\n)",
            {token.text.strip().lower() for token in part if not _is_text(token, where)},
        )
        for part in _parts(tokens)
        if part
    ]


def _is_text(token: Token, where: str) -> bool:
    """Spark's tokens make text of "a name", which the session reads as a column."""
    return token.token_type == TokenType.STRING and where[token.end] == "'"


def _parts(tokens: list[Token]) -> list[list[Token]]:
    depth, in_between, cuts, outermost = 0, False, [-1], []
    for at, token in enumerate(tokens):
        kind = token.token_type
        depth -= kind in _CLOSING
        if depth == 0:
            outermost.append(kind)
            if kind == TokenType.AND and not in_between:
                cuts.append(at)
            in_between = kind == TokenType.BETWEEN or (in_between and kind != TokenType.AND)
        depth += kind in _OPENING
    if outermost == [TokenType.L_PAREN, TokenType.R_PAREN] and tokens[1].token_type not in (
        TokenType.SELECT,
        TokenType.WITH,
    ):
        return _parts(tokens[1:-1])
    if len(cuts) == 1 or TokenType.OR in outermost:
        return [tokens]
    ends = [*cuts[1:], len(tokens)]
    return [part for cut, end in zip(cuts, ends, strict=True) for part in _parts(tokens[cut + 1 : end])]
