"""The part of a config that a report may carry."""

from pathlib import PureWindowsPath
from typing import Any

from reportgen.config.model import Config

_ANALYSIS = {"classes", "positive", "interval", "datasets", "costs", "prevalence", "requirements"}


def shareable_path(path: str) -> str:
    """A path near the config as it is; any other, which could show the machine's layout, as its last part."""
    parsed = PureWindowsPath(path)  # reads both kinds of slash
    far = parsed.anchor or path.startswith("~") or "://" in path or parsed.parts.count("..") > 1
    return parsed.name if far else path


def analysis_part(config: Config) -> dict[str, Any]:
    """What decides the figures, without server addresses, credentials, recipients or local paths."""
    part = config.model_dump(mode="json", by_alias=True, exclude_defaults=True, include=_ANALYSIS)
    if not any(part["classes"].values()):
        part["classes"] = list(part["classes"])
    for dataset in part["datasets"].values():
        dataset.pop("description", None)
        for key in {"database", "spark"} & set(dataset):
            dataset[key] = "(withheld)"
        for source in (dataset, dataset.get("join", {})):
            if "path" in source:
                source["path"] = shareable_path(source["path"])
    return part
