"""DuckDB's dialect in that of another engine. The user's own SQL is passed through untouched."""

from collections.abc import Mapping

from sqlglot import ErrorLevel, exp, parse_one

from reportgen.datasets.where_tree import draws_at_random

# No backslash, as in `expressions`.
NUMBER = "^ *[+-]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})?|[iI](nf|NF|nfinity|NFINITY)) *$"


def translate(sql: str, dialect: str, verbatim: Mapping[str, str]) -> str:
    """`verbatim` holds the text to put in place of some unquoted names."""
    tree = parse_one(sql, read="duckdb")
    for node in list(tree.walk())[::-1]:
        if isinstance(node, exp.Identifier) and not node.quoted and node.name in verbatim:
            node.replace(exp.Var(this=verbatim[node.name]))
        elif (stand_in := _stand_in(node, dialect)) is not None:
            node.replace(stand_in)
    if dialect == "sqlite" and any(map(draws_at_random, verbatim.values())):
        # SQLite would draw again at each use of a cell, but merges no subquery that has an OFFSET.
        for select in list(tree.find_all(exp.Select)):
            if not select.args.get("limit"):
                select.limit(-1, copy=False).offset(0, copy=False)
    return tree.sql(dialect, copy=False, unsupported_level=ErrorLevel.RAISE)


def _stand_in(node: exp.Expr, dialect: str) -> exp.Expr | None:
    """For what an engine lacks, and sqlglot would change the meaning of."""
    to_number = isinstance(node, exp.TryCast) and node.to.is_type("double")
    if dialect == "postgres" and isinstance(node, exp.TryCast):
        # A moment has been matched with a pattern already. One such as February 30 is the server's to refuse.
        cast = exp.Cast(this=node.this.copy(), to=node.to.copy())
        is_number = exp.RegexpLike(this=node.this.copy(), expression=exp.Literal.string(NUMBER))
        return exp.case().when(is_number, cast) if to_number else cast
    if dialect != "sqlite":
        return None
    # SQLite's cells each have their own type, it casts any text to 0, and it knows no time zone.
    if to_number:
        typed = _call("typeof", node.this).isin("integer", "real")
        return exp.case().when(typed, exp.cast(node.this, "double")).else_(_call("text_as_number", node.this))
    if isinstance(node, exp.TryCast | exp.UnixToTime):
        return _call("local_day", node.this)
    if isinstance(node, exp.RegexpLike):
        return _call("regexp_matches", node.this, node.expression)
    return None


def _call(function: str, *arguments: exp.Expr) -> exp.Anonymous:
    return exp.Anonymous(this=function, expressions=[argument.copy() for argument in arguments])
