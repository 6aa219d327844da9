"""What must hold between the keys of a config."""

from collections.abc import Iterator

from reportgen.config.dataset_rules import dataset_problems
from reportgen.config.model import MAX_CLASSES, Config
from reportgen.config.problems import Problem, suggest
from reportgen.config.requirement_rules import requirement_problems
from reportgen.resources import languages, profiles


def broken_rules(config: Config) -> Iterator[Problem]:
    if not 2 <= len(config.classes) <= MAX_CLASSES:
        count = len(config.classes)
        yield Problem(("classes",), f"has {count:,}; a report takes from 2 to {MAX_CLASSES:,} classes.")
        return
    yield from _classes(config)
    for key, value, known in (
        ("language", config.language, languages()),
        ("profile", config.profile, profiles()),
    ):
        if value is not None and value not in known:
            yield Problem((key,), f"{value!r} is unknown. {suggest(value, known)}")
    if config.favourable is not None and config.favourable not in config.classes:
        hint = suggest(config.favourable, config.classes)
        yield Problem(("favourable",), f"{config.favourable!r} is not one of the classes. {hint}")
    if config.prevalence and not config.reference_standard:
        yield Problem(("prevalence",), "gives predictive values, which need a reference standard.")
    for name, dataset in config.datasets.items():
        yield from dataset_problems(dataset, ("datasets", name), config)
    for index, requirement in enumerate(config.requirements):
        yield from requirement_problems(requirement, ("requirements", index), config)


def _classes(config: Config) -> Iterator[Problem]:
    owners = {name: name for name in config.classes}
    for name, spellings in config.classes.items():
        for spelling in spellings:
            if owners.setdefault(spelling, name) != name:
                yield Problem(("classes", name), f"{spelling!r} already stands for {owners[spelling]!r}.")
    if len(config.classes) > 2:
        for key in ("positive", "costs", "prevalence"):
            if getattr(config, key) is not None:
                yield Problem((key,), f"needs exactly two classes; there are {len(config.classes)}.")
        if not config.reference_standard:
            yield Problem(("reference_standard",), "false needs exactly two classes.")
    elif config.positive is None:
        first, second = config.classes
        yield Problem(("positive",), f"is required: is the model meant to find {first!r} or {second!r}?")
    elif config.positive not in config.classes:
        hint = suggest(config.positive, config.classes)
        yield Problem(("positive",), f"{config.positive!r} is not one of the classes. {hint}")
