"""Charts with two named axes."""

from collections.abc import Callable

from markupsafe import Markup

from reportgen.render.svg import Plot, Scale
from reportgen.render.view import View
from reportgen.render.words import plain


def percent_label(view: View) -> Callable[[float], str]:
    return lambda tick: view.display.bound("rate", tick)


def blank_plot(view: View, key: str, x: Scale, y: Scale, **values: object) -> tuple[Markup, Markup, Plot]:
    """With its title and caption."""
    title, caption, across, up = (
        view.words(f"charts.{key}.{part}", **values) for part in ("title", "caption", "x", "y")
    )
    return title, caption, Plot(f"{plain(title)}. {plain(caption)}", x, y, 180, (plain(across), plain(up)))


def square_plot(view: View, key: str, scale: Scale, **values: object) -> tuple[Markup, Markup, Plot]:
    title, caption, plot = blank_plot(view, key, scale, scale, **values)
    plot.axes([(tick, percent_label(view)(tick)) for tick in scale.ticks()], percent_label(view))
    return title, caption, plot
