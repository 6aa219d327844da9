"""The base of everything in report.json."""

import msgspec


class Record(msgspec.Struct, frozen=True, omit_defaults=True, rename=lambda name: name.removesuffix("_")):
    """A frozen result. Fields at their default stay out of the JSON; `class_` is written `class`."""
