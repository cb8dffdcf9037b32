"""What a reader with no statistics needs after the first page."""

from dataclasses import replace

from dif_widgets.data.people.ledger import causes
from dif_widgets.data.responses import Responses
from dif_widgets.errors import quoted
from dif_widgets.workflows.outcome import Outcome

from .document.blocks import Block, Section, Text
from .outlines import outline_of
from .wording.terms import group_sizes, who_counts

MAX_CHARTS = 2
TITLE = "How this was checked"
READING = "Points show what people did. Lines that run apart hint at DIF; the first page says whether the gap is real."


def _who(responses: Responses) -> str:
    groups = responses.groups
    sizes = group_sizes(groups.names, responses.headcounts())
    who = f"The analysis covers {who_counts(responses)}: {sizes}."
    if not (drops := responses.losses):
        return who
    if responses.spec.named("rater"):
        return f"{who} Some ratings were left out, because the people {causes(drops)}."
    lost = f"{sum(drop.rows for drop in drops):,}{' sets of answers' if responses.spec.named('occasion') else ''}"
    return f"{who} Another {lost} were left out, because they {causes(drops)}."


def in_brief(result: Outcome) -> Section:
    outline = outline_of(result)
    brief, terms = outline.brief(MAX_CHARTS), outline.terms
    if brief.own:
        return Section("brief", TITLE, brief.own)
    charts: list[Block] = []
    for item in brief.curves | brief.details:
        if figure := brief.curves.get(item):
            caption = f"Results on {quoted(item)} at each level of {terms.trait}. {READING}"
            charts.append(replace(figure, caption=caption))
        charts += brief.details.get(item, [])
    return Section("brief", TITLE, [Text(terms.why), Text(f"{brief.how} {_who(result.responses)}"), *charts])
