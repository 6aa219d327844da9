"""What the reviewers decided, for page one."""

from reportgen.render.blocks import Block
from reportgen.render.view import View


def opinion(view: View) -> list[Block]:
    return []
