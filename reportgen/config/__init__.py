"""YAML to validated, frozen models, and their JSON Schema."""

from reportgen.config.load import ConfigSource, load_config
from reportgen.config.root import Config

__all__ = ["Config", "ConfigSource", "load_config"]
