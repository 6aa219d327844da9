"""The whole config."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr

from reportgen.config.base import Section, Text
from reportgen.config.dataset import Dataset
from reportgen.config.document import Layout, Model, Signatory, Signature
from reportgen.config.email import Email
from reportgen.config.requirement import Requirement

MAX_CLASSES = 5_000


class Costs(Section):
    fn: float = Field(gt=0, description="Of a miss.")
    fp: float = Field(gt=0, description="Of a false alarm.")


def _with_spellings(classes: Any) -> Any:
    if isinstance(classes, dict):
        return {
            name: [] if others is None else others if isinstance(others, list | tuple) else [others]
            for name, others in classes.items()
        }
    if not isinstance(classes, list | tuple) or not all(isinstance(name, str) for name in classes):
        raise ValueError("must be a list of names, a mapping of name: [other spellings], or a file")
    named = dict.fromkeys(classes, ())
    if len(named) < len(classes):
        raise ValueError(f"names {Counter(classes).most_common(1)[0][0]!r} twice")
    return named


class Config(Section):
    title: Text | None = None
    language: Text = "en"
    output: Text = Field("output", description="Where run folders go, relative to the config.")
    model: Model = Field(default_factory=Model)
    commentary: Text | None = Field(None, description="Markdown.")

    classes: Annotated[
        dict[Text, tuple[Text, ...]],
        BeforeValidator(_with_spellings, str | list[str] | dict[str, str | list[str] | None]),
    ] = Field(description="A list; or name: [other spellings]; or a file with one name a line.")
    positive: Text | None = Field(None, description="The class to be found. Required with two classes.")
    favourable: Text | None = Field(None, description="The answer that a person wants. Gives impact ratios.")
    min_group: int = Field(10, ge=1, description="Groups and periods with fewer cases are not shown.")
    interval: Literal["wilson", "exact"] = "wilson"
    datasets: dict[Text, Dataset] = Field(min_length=1, description="The first one leads the report.")

    costs: Costs | None = None
    prevalence: float | None = Field(None, gt=0, lt=1, description="Where the model will be used.")
    requirements: tuple[Requirement, ...] = ()
    profile: Text | None = None
    reference_standard: bool = Field(True, description="false: the truth column is only another method.")
    signoff: tuple[Signatory, ...] = ()
    signature: Signature | None = None
    document: Layout = Field(default_factory=Layout)
    email: Email | None = None

    # Set by the loader. A config given as a mapping has no file.
    _file: Path | None = PrivateAttr(None)
    _sha256: str = PrivateAttr("")

    @property
    def file(self) -> Path | None:
        return self._file

    @property
    def sha256(self) -> str:
        return self._sha256

    @property
    def name(self) -> str:
        return self._file.stem if self._file else "report"

    @property
    def folder(self) -> Path:
        """What the config's paths are relative to."""
        return self._file.parent if self._file else Path.cwd()

    def resolve(self, path: str) -> Path:
        return self.folder / Path(path).expanduser()
