"""The outline of a report on raters."""

from functools import partial

import pandas as pd

from dif_widgets.errors import SpecError, listing
from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.present.outline import Brief, Builders, Outline
from dif_widgets.present.wording.terms import Vocabulary
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import answer, context, gaps, marking, paper
from .wording import terms


class RaterOutline(Outline[RaterOutcome]):
    noun = "rater"

    @property
    def terms(self) -> Vocabulary:
        return terms(self.result)

    @property
    def examined(self) -> str:
        return f"the marking of {listing((item.title for item in self.result.responses.items), 4)}"

    def sections(self) -> Builders:
        sections = {
            "answer": ("The answer", answer.answer),
            "gaps": ("Each rater's gap", gaps.gaps),
            "marking": ("How the raters mark", marking.marking),
            "models": ("How much raters differ overall", context.models),
            "data": ("Data", context.data),
            "method": ("Method", context.method),
            "limits": ("Limits", context.limits),
        }
        return {name: (title, partial(build, self.result)) for name, (title, build) in sections.items()}

    def conclusions(self) -> list[Block]:
        return answer.conclusions(self.result)

    def brief(self, charts: int) -> Brief:
        return Brief(how=context.HOW, own=context.brief(self.result))

    def about(self, item: str) -> list[Block]:
        return answer.about(self.result, item)

    def blind_spots(self) -> list[Block]:
        return [answer.blind_spot(self.result)]

    def methods_paragraph(self) -> str:
        return context.methods_paragraph(self.result)

    def results_paragraphs(self) -> list[str]:
        return [paper.results(self.result)]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"review": answer.review_table(self.result).frame, "pools": marking.pool_table(self.result).frame}

    def chart(self, name: str, item: str | None) -> Figure:
        if item is not None:
            raise SpecError("The charts of raters show them all together. Leave `item` out.")
        return self.find(Figure, name)
