"""Other models on the same cases."""

from collections.abc import Iterator

from reportgen.render.blocks import (
    Block,
    Heading,
    Text,
)
from reportgen.render.sections.remarks import accuracy_against
from reportgen.render.sections.side_by_side import changes_table, side_by_side
from reportgen.render.view import View
from reportgen.render.words import sentences


def blocks(view: View) -> Iterator[Block]:
    words = view.words
    for name, dataset in view.detailed(lambda dataset: dataset.challengers):
        yield from view.dataset_line(name)
        # The padding keeps the model's own row apart from a challenger of the same name.
        yield from side_by_side(view, "model", {words("picture.model") + " ": dataset, **dataset.challengers})
        for rival, challenger in dataset.challengers.items():
            paired = challenger.comparison
            said = [
                words("challengers.paired", model=paired.only_model_right, rival=paired.only_challenger_right)
                if view.report.cut_off and not dataset.weighted
                else None,
                accuracy_against(view, name, rival),
                None if paired.p_auc is None else words("challengers.auc", p=paired.p_auc),
            ]
            yield from (Heading(words("challengers.against", rival=rival)), Text(sentences(said)))
            sides = (words("columns.model"), dataset.metrics), (rival, challenger.metrics)
            yield changes_table(view, paired.differences, *sides, paired=paired)
