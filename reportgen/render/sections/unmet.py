"""The requirements that are not met, which a section says before anything that could reassure."""

from collections.abc import Callable

from markupsafe import Markup

from reportgen.render.sections.requirements_section import requirement_lines
from reportgen.render.view import View
from reportgen.report.judgements import RequirementResult


def unmet(view: View, concerns: Callable[[RequirementResult], bool]) -> Markup | None:
    """Name the failed requirements that concern a section, as their table words them."""
    failed = [
        line.declared
        for line, result in zip(requirement_lines(view), view.report.requirements, strict=True)
        if result.status == "not_met" and concerns(result)
    ]
    return view.words("requirements.unmet", n=len(failed), declared=failed) if failed else None
