"""The descriptions of an analysis, one for each workflow."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dif_widgets.errors import ReadError, SpecError
from dif_widgets.files import PathLike
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, quiet
from dif_widgets.workflows.multilevel.options import MultilevelSpec
from dif_widgets.workflows.propensity.options import PropensitySpec
from dif_widgets.workflows.raters.options import RaterSpec
from dif_widgets.workflows.registry import Workflow, workflow_of
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.spec_file import SpecFile

if TYPE_CHECKING:
    import pandas as pd

    from dif_widgets.workflows.propensity.matched_sets import Matching

    from .results import Result


class PublicSpec(Spec):
    def fit(self, data: "pd.DataFrame", progress: Progress = quiet) -> "Result":
        """Run the analysis on a pandas, polars or Arrow table, which is left unchanged.

        `progress` is called with the name of each stage as it starts, and may raise to stop the work.
        """
        from dif_widgets.workflows.analysis import analyse

        from .results import Result

        return Result(analyse(self, data, progress))

    def save(self, path: PathLike) -> Path:
        """Write the spec as JSON, for `load_spec` and `dif-widgets run`. It holds no data."""
        return SpecFile(workflow_of(self), self.options(everything=True)).save(path)


@dataclass(frozen=True, kw_only=True, repr=False)
class PropensityDIF(PropensitySpec, PublicSpec):
    """Match the groups on their background, then compare their task scores at equal ability.

    Args:
        item: The task score to examine, or a list of them.
        group: The column that says which group each person is in. A list audits several; a nested one crosses.
        bands: By column: cut points for a numeric grouping.
        focal: The value of concern in that column.
        reference: The value, or values to pool, that it is compared with. By default the one other value.
            In an audit, `focal` and `reference` are by column, and by default the largest group is the reference.
        target, other: The answer of interest, and the answers that count against it. Not needed for 0/1.
        kind: "binary", or "continuous". By default, from the values.
        missing, valid: By column: codes for a missing value, and real values that only look like such codes.
        person: The column that identifies people. Rows of one person that agree count once.
        long: {"item": column, "response": column}, with `person`, if the data have a row for each answer.
        labels: By column: its wording, {value: wording}, or a list of the two.
        trait: The report's word for what a higher score means more of, such as "anxiety".
        distinct_people: Insist that every row is a different person, although some look like repeats.
        alpha: The false-alarm rate.
        ability: One score, or a list of them to add up as z-scores.
        reliability: Of a single ability score: one number, or [low, high]. By default [0.7, 1].
        includes_item: The one ability score is a total that holds the item, which is then taken out.
        trust_ability: Take three or more ability scores all to be fair, without testing each against the others.
        covariates: The background columns to match on.
        categorical, quantities: Covariates whose numbers are only codes, and labelled ones whose numbers are amounts.
        rater: With `person`: the data have a row for each rating, and the raters' severity is taken out.
        method: "full" matching, which keeps everyone, or "pair" matching.
        max_ratio: In full matching, the most partners for one person, or "auto".
        ratio: In pair matching, the partners for each member of the smaller group.
        min_share: Rarer values of a covariate are pooled or set aside.
        exact: Columns whose values partners must share.
        caliper: The widest gap between partners, in SDs of the propensity score.
        distance: "propensity" or "mahalanobis".
        sets: A column of ready-made matched sets, in place of matching.
        alternative: For the sensitivity analysis: "two-sided", "less" or "greater".
        seed: Decides between equally good matches.
    """

    def match(self, data: "pd.DataFrame") -> "Matching":
        """Run stage 1 alone, and return the matching that `fit` would use."""
        from dif_widgets.data.checks.stage import checked_responses
        from dif_widgets.stats.threads import one_thread
        from dif_widgets.workflows.propensity.fit import begin
        from dif_widgets.workflows.propensity.matched_sets import Matching

        with one_thread():
            responses = checked_responses(self, data)
            if not responses.groups.contrasts:
                fix = "Fit them, and use `result.grouping(name).matching`."
                raise SpecError(f"Each comparison has a matching of its own. {fix}")
            return Matching.of(begin(self, responses))


@dataclass(frozen=True, kw_only=True, repr=False)
class MultilevelDIF(MultilevelSpec, PublicSpec):
    """Compare the groups' answers at equal ability, among people nested in clusters.

    Args:
        item: The answer to examine.
        group: The column that says which group each person is in. A list audits several; a nested one crosses.
        bands: By column: cut points for a numeric grouping.
        focal: The value of concern in that column, or a list of them.
        reference: The value, or values to pool, that it is compared with. By default the one other value.
            In an audit, `focal` and `reference` are by column, and by default the largest group is the reference.
        target, other: The answer of interest, and the answers that count against it. Not needed for 0/1.
        kind: "binary", "ordinal" or "continuous". By default, from the values.
        order: An ordinal item's answers, lowest first.
        missing, valid: By column: codes for a missing value, and real values that only look like such codes.
        person: The column that identifies people. Rows of one person that agree count once.
        long: {"item": column, "response": column}, with `person`, if the data have a row for each answer.
        labels: By column: its wording, {value: wording}, or a list of the two.
        trait: The report's word for what a higher score means more of, such as "anxiety".
        distinct_people: Insist that every row is a different person, although some look like repeats.
        alpha: The false-alarm rate.
        ability: One score, or a list of them to add up as z-scores.
        reliability: Of a single ability score: one number, or [low, high]. By default [0.7, 1].
        includes_item: The one ability score is a total that holds the item, which is then taken out.
        trust_ability: Take three or more ability scores all to be fair, without testing each against the others.
        cluster: The column that says which cluster, such as a school or a region, each person is in.
        covariates: Traits of people to hold equal as well.
        cluster_covariates: Traits of the clusters that may explain DIF.
        categorical, quantities: Covariates whose numbers are only codes, and labelled ones whose numbers are amounts.
        random_slopes: Of "ability" and "group", the effects that may differ by cluster in the published series.
        weights, strata, psu: The survey's weights, strata and sampling units.
        replicates: The columns of replicate weights, in place of `strata` and `psu`.
        replicate_multiplier: What the replicates' summed squared deviations are multiplied by. By default, implied.
    """


@dataclass(frozen=True, kw_only=True, repr=False)
class ItemScreen(ScreenSpec, PublicSpec):
    """Test every item of a questionnaire or test, and say which to review.

    Args:
        items: The columns to examine.
        group: The column that says which group each person is in. A list audits several; a nested one crosses.
        bands: By column: cut points for a numeric grouping.
        focal: The value of concern in that column, or a list of them.
        reference: The value, or values to pool, that it is compared with. By default the one other value.
            In an audit, `focal` and `reference` are by column, and by default the largest group is the reference.
        target, other: The answer of interest, and the answers that count against it. Not needed for 0/1.
        kind: "binary", "ordinal" or "continuous". By default, from the values.
        order: An ordinal item's answers, lowest first.
        missing, valid: By column: codes for a missing value, and real values that only look like such codes.
        person: The column that identifies people. Rows of one person that agree count once.
        long: {"item": column, "response": column}, with `person`, if the data have a row for each answer.
        labels: By column: its wording, {value: wording}, or a list of the two.
        trait: The report's word for what a higher score means more of, such as "anxiety".
        distinct_people: Insist that every row is a different person, although some look like repeats.
        alpha: The false-alarm rate.
        key: By item: the right answer, such as "B" or the marks "BCD"; a list of answers that are each right; or points
            for each answer, such as {20: 2, 10: 1}.
        key_row: The row of the data, counted from 1, that holds the key and is no person.
        blanks: "missing", "wrong", or "wrong_until_last", which leaves those after a person's last answer as missing.
        booklet: The column that says which set of items each person was shown. By default the answers show it.
        rule: What flags an item: the "calibrated" test, "ets" for every class B and C, or a method's name.
        methods: Shown beside the calibrated test. Of "mh", "logistic", "standardization", "sibtest", "lord", "raju",
            "irt_lr", "multilevel" and "crossed".
        scales: By name: the items of each part that measures something different. By default they are found.
        bundles: By name: items that share a passage or a stem. By default they are found.
        anchor: Items that are trusted to be fair. By default they are found.
        ability: A fair external score, or a list of them, to anchor and to match on.
        rating_model: "graded" or "partial_credit". By default the data choose.
        guessing: Whether the model gives binary items a floor for guessing. By default the data choose.
        p_adjust: The adjustment for many items: "fdr_bh", "holm" or "none".
        cut_score: The lowest total that passes, for the effect of DIF on pass rates.
        weights, strata, psu: The survey's weights, strata and sampling units.
        replicates: The columns of replicate weights, in place of `strata` and `psu`.
        replicate_multiplier: What the replicates' summed squared deviations are multiplied by. By default, implied.
        covariates: Background on which the groups are matched first. Each gap is given before and after.
        categorical, quantities: Covariates whose numbers are only codes, and labelled ones whose numbers are amounts.
        min_share, max_ratio, exact, caliper, distance, seed: Of the full matching, as in `PropensityDIF`.
        cluster: The column that says which cluster each person is in.
        compare: "reference", or "all" to set every group against what the groups agree on. `focal` then lists the
            groups that take part, if not all do.
        trends: Those columns of `group` that are amounts, such as age. Items are tested along them, with no cut points.
        occasion: With `person`: people have a row for each occasion. It may also be the `group`, to test for drift.
        score: The classical methods match on the "total", or on the "rest" without the studied item.
        purify: Take flagged items out of the classical methods' matching score.
        item_traits: For the "crossed" method: by trait and item, the values that may explain DIF.
        irt_model: For "lord", "raju" and "irt_lr": "2PL", "1PL" or "3PL".
    """


@dataclass(frozen=True, kw_only=True, repr=False)
class RaterDIF(RaterSpec, PublicSpec):
    """Compare each rater with the others who marked the same scripts. The data have a row for each rating.

    Args:
        score: The marks, or a list of such columns: one for each task or criterion.
        person: The column that says who was marked.
        rater: The column that says who gave the mark.
        task: The column that says which task was marked, if there are several.
        group: The column that says which group each person is in. A list audits several; a nested one crosses.
        bands: By column: cut points for a numeric grouping.
        focal: The value of concern in that column, or a list of them.
        reference: The value, or values to pool, that it is compared with. By default the one other value.
            In an audit, `focal` and `reference` are by column, and by default the largest group is the reference.
        target, other: The mark that is a pass, and the marks that are not. Not needed for 0/1.
        kind: "binary", "ordinal" or "continuous". By default, from the values.
        order: Ordinal marks, lowest first.
        missing, valid: By column: codes for a missing value, and real values that only look like such codes.
        labels: By column: its wording, {value: wording}, or a list of the two.
        trait: The report's word for what a higher score means more of, such as "anxiety".
        alpha: The chance of flagging any fair rater.
    """


def public_class(workflow: Workflow) -> type[PublicSpec]:
    return next(kind for kind in PublicSpec.__subclasses__() if kind.__name__ == workflow.public_name)


def load_spec(path: PathLike) -> PublicSpec:
    """Read a spec written by `spec.save` or by the wizard."""
    saved = SpecFile.load(path)
    if not saved.options:
        raise ReadError(f"{Path(path).name} holds no options yet. Open it in the wizard to finish it.")
    return public_class(saved.workflow)(**saved.options)
