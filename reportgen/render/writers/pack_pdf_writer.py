"""A pack through the typesetter, with each model fitted to its page."""

from collections.abc import Callable

from reportgen.formats import FORMATS
from reportgen.render.manuscript import measurable
from reportgen.render.pack_manuscript import compose_pack
from reportgen.render.pack_view import PackView
from reportgen.render.pdf import PdfRenderer
from reportgen.render.pdf.messages import Job, Pdf, UndrawableError
from reportgen.render.sections.page_one import Fit, fitted, is_short, whole_page
from reportgen.render.view import View
from reportgen.render.writers.html_writer import for_print
from reportgen.render.writers.pdf_writer import CONFIG_ATTACHMENT, config_attachment

_ROWS_ON_A_PAGE = 16  # of the overview, at most


def write(
    view: PackView, renderer: PdfRenderer, *, summary: bool, meanwhile: Callable[[], object] = lambda: None
) -> bytes:
    attachments = {
        FORMATS["json"].file: view.pack.to_json(),
        CONFIG_ATTACHMENT: config_attachment(view.report),
    }

    def fit(model: View, *, trial: bool) -> Fit:
        if trial and is_short(model) and not model.report.reviews:
            return whole_page(model)._replace(roomy=False)
        return fitted(model, renderer.ask(Job(for_print(model, measurable(model), measuring=True), None, {})))

    def typeset(*, trial: bool) -> bytes:
        """A short page nearly always fits whole, and is measured only if something has spilt."""
        fits = {} if summary else {name: fit(model, trial=trial) for name, model in view.model_views.items()}
        manuscript = compose_pack(view, fits, summary=summary)
        pdf: Pdf = renderer.ask(Job(for_print(view, manuscript), view.pack.created, attachments), meanwhile)
        return (
            typeset(trial=False)
            if trial and fits and pdf.pages > 1 + len(manuscript.sections)
            else pdf.content
        )

    while True:
        try:
            return typeset(trial=len(view.members) <= _ROWS_ON_A_PAGE)
        except UndrawableError as error:
            if error.characters <= view.undrawable:
                raise
            view = PackView(view.pack, view.undrawable | error.characters)
