"""A name of thousands of characters is shortened on paper, and whole everywhere else."""

import pytest
from support.evidence import built, frame_of, table
from support.pages import render_html, render_print

from reportgen.render.words import user_text


@pytest.mark.parametrize("letters", ["ab", "a&", "خب"])
def test_paper_has_the_start_and_the_end_of_a_vast_name(letters):
    name = f"start{letters * 6000}end"
    rows = [*table(40, 5, 5, 50, name, "u"), *table(10, 20, 35, 35, "b", "u")]
    report = built(frame_of("y p n g h", rows), slices=["g", ["g", "h"]])
    printed = render_print(report)
    assert user_text(f"{name[:100]} […] {name[-50:]}") in printed
    assert user_text(letters * 200).removeprefix("<bdi>").removesuffix("</bdi>") not in printed
    assert user_text(name) in render_html(report)
