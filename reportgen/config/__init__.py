"""YAML to validated, frozen models, and their JSON Schema."""
