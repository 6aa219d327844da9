"""`reportgen schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of the config."""
    from reportgen.config.schema import config_schema

    click.echo(json.dumps(config_schema(), indent=2))
