"""Room for the signatures."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Table,
)
from reportgen.render.view import View


def blocks(view: View) -> Iterator[Block]:
    if rows := [[person.role, person.name or "", "", ""] for person in view.document.signoff]:
        yield Table(view.texts("signoff", ("role", "name", "date", "signature")), rows, 4, "signoff")
