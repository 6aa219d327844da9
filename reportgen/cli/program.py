"""What every command shares: how it is found, how it fails and how the process ends."""

from importlib import import_module
from typing import Any

import click

from reportgen.cli.console import Exit, complain
from reportgen.errors import ReportgenError

# Each is the click command of that name in the module of that name.
COMMANDS = ("init", "check", "build", "send", "verify", "render", "schema")


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"reportgen.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ReportgenError, OSError) as error:
            complain(f"Error: {error}")
            ctx.exit(Exit.REFUSED)
