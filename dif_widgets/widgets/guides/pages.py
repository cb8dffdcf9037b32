"""What the steps show. Each function here runs in the background."""

from dif_widgets.data.columns.identifiers import refuse_identifier_as_group
from dif_widgets.options.fields import names_in
from dif_widgets.options.groupings import holds_amounts, must_name_groups
from dif_widgets.present.document.blocks import Block, Heading
from dif_widgets.progress import Progress, working_on
from dif_widgets.widgets.model.guide import Page
from dif_widgets.widgets.model.work import Work


def load(work: Work, progress: Progress) -> list[Block]:
    """Load the chosen columns and count their values, so that listing them does not freeze the page."""
    with working_on(progress, "Loading the chosen columns"):
        for column in map(work.column, work.to_mark):
            _ = column.level_numbers, column.value_counts
        _ = work.score_codes
    for name in names_in(work.options.get("group")):
        if not holds_amounts(work.options, name):
            refuse_identifier_as_group(work.column(name))  # before its values are listed with a menu for each
    return []


def unless_audit(page: Page, *names: str) -> Page:
    """Return a page that shows `page` for one comparison, and these sections of the report for an audit of several."""
    return lambda work, progress: (page if must_name_groups(work.options) else sections(*names))(work, progress)


def sections(*names: str) -> Page:
    """Return a page that fits the analysis and shows those of the named sections that its report has."""

    def page(work: Work, progress: Progress) -> list[Block]:
        from dif_widgets.present.outlines import outline_of

        result = work.result(progress)
        blocks: list[Block] = []
        progress("Preparing tables and charts")
        for name in filter(outline_of(result.outcome).builders().__contains__, names):
            section = result.section(name)
            if name != names[0]:
                blocks.append(Heading(section.title))
            blocks += section.blocks
        return blocks

    return page
