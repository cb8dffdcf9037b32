"""Steps 1.2 and 1.3 of the propensity workflow: matched sets and how well they balance the groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.errors import MatchError, counted, listing, quoted
from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.matching import sets as algorithm
from dif_widgets.stats.matching.balance import balance, bias_reduction
from dif_widgets.stats.matching.sets import UNMATCHED, MatchingRule, set_counts
from dif_widgets.stats.matching.ties import pooled_sets
from dif_widgets.thresholds import GOOD_BALANCE, POOR_BALANCE

from .find_sets import given_sets, matched_sets, rule_for
from .options import MatchingMethod
from .prepare import PropensityStudy

PROPENSITY_ROW = "(propensity score)"
APART = (
    "The two groups had different raters, who share no scripts. So a gap between the groups cannot be told from a "
    "difference in severity. Have some scripts marked by raters from both sides."
)


def refuse_too_few(matched: Responses) -> None:
    if (fewest := int(matched.headcounts().min())) < MIN_SHOWN:
        found = f"Matching kept only {counted(fewest, 'member')} of one group"
        raise MatchError(f"{found}, and results on under {MIN_SHOWN} would expose them. Loosen it.", "covariates")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Matching:
    """Who is compared with whom. `propensity`, `subclass` and `weights` line up with the caller's data."""

    study: PropensityStudy
    method: MatchingMethod
    rule: MatchingRule | None
    sets: Ints  # follows the study's rows

    @classmethod
    def of(cls, study: PropensityStudy, method: MatchingMethod | None = None) -> Self:
        if given := study.spec.named("sets"):
            matching = cls(study=study, method=MatchingMethod.GIVEN, rule=None, sets=given_sets(study, *given))
        else:
            method = method or MatchingMethod(vars(study.spec)["method"])
            rule = rule_for(study, method)
            matching = cls(study=study, method=method, rule=rule, sets=matched_sets(study, rule))
        if matching.sets.max() == UNMATCHED:
            if study.severity:
                focal, reference = set_counts(study.severity.pools_of(study.responses), study.focal)
                if not np.minimum(focal, reference).any():
                    raise MatchError(APART, "rater")
            option = next((name for name in ("sets", "caliper", "exact") if vars(study.spec).get(name)), "covariates")
            raise MatchError(f"No set holds members of both groups. Change or loosen `{option}`.", option)
        return matching

    def __repr__(self) -> str:
        matched = f"{(self.sets != UNMATCHED).sum():,} of {self.sets.size:,} people in {self.sets.max() + 1:,} sets"
        return f"<Matching, {self.method}: {matched}, largest standardised difference {self.worst_difference:.2f}>"

    @cached_property
    def other(self) -> "Matching | str":
        """Return the matching by the other method, or why there is none, which is empty for given sets."""
        if self.method == MatchingMethod.GIVEN:
            return ""
        method = MatchingMethod.FULL if self.method == MatchingMethod.PAIR else MatchingMethod.PAIR
        try:
            return Matching.of(self.study, method)
        except MatchError as error:
            return str(error)

    @property
    def compared(self) -> list["Matching"]:
        """Return pair and full matching on the same study, for display side by side."""
        if isinstance(self.other, str):
            return [self]
        return [self, self.other] if self.method == MatchingMethod.PAIR else [self.other, self]

    @cached_property
    def pooled(self) -> Ints | None:
        """Return the calibrated test's sets, if equal propensity scores make them differ from the matched ones."""
        if self.method == MatchingMethod.GIVEN:
            return None
        return pooled_sets(self.sets, self.study.propensity, self.study.focal, self.study.strata)

    @cached_property
    def row_weights(self) -> Floats:
        return algorithm.focal_weights(self.sets, self.study.focal, self.study.weights)

    def _on_data(self, values: Floats, name: str, elsewhere: float = np.nan) -> pd.Series:
        responses = self.study.responses
        whole = np.full(len(responses.data), elsewhere)
        whole[responses.rows] = values
        if severity := self.study.severity:
            whole[severity.ratings.rows] = values[np.argsort(severity.people_in(responses))][severity.people]
        return pd.Series(whole, index=responses.data.index, name=name)

    @property
    def propensity(self) -> pd.Series:
        return self._on_data(self.study.propensity, "propensity")

    @property
    def subclass(self) -> pd.Series:
        """Return each row's set number, from 1. It is missing for a row that was dropped or not matched."""
        return self._on_data(np.where(self.sets == UNMATCHED, np.nan, self.sets + 1), "subclass").astype("Int64")

    @property
    def weights(self) -> pd.Series:
        return self._on_data(self.row_weights, "weights", elsewhere=0.0)

    @cached_property
    def total_distance(self) -> float:
        coordinates = self.rule.coordinates if self.rule else None
        space = self.study.propensity[None] if coordinates is None else coordinates
        return algorithm.total_distance(self.sets, self.study.focal, space)

    def matched_data(self) -> pd.DataFrame:
        """Return the matched rows with three more columns. A name that is already taken gets “matching_” in front."""
        data = self.study.responses.data.copy(deep=False)
        for column in (self.propensity, self.subclass, self.weights):
            name = column.name
            while name in data.columns:
                name = f"matching_{name}"
            data[name] = column.array
        return data[self.subclass.notna().to_numpy()]

    @cached_property
    def balance(self) -> pd.DataFrame:
        study = self.study
        used = [covariate for covariate in self.study.covariates if covariate.used]
        terms = np.vstack([study.propensity, *(covariate.terms for covariate in used)])
        names = [PROPENSITY_ROW, *(name for covariate in used for name in covariate.term_names)]
        before = balance(terms, study.focal, study.weights)
        after = balance(terms, study.focal, self.row_weights)
        measures = {"smd": "smd", "variance_ratio": "variance_ratio", "mean_focal": "focal_mean"}
        table = {
            f"{name}_{when}": getattr(record, attribute)
            for name, attribute in (measures | {"mean_reference": "reference_mean"}).items()
            for when, record in (("before", before), ("after", after))
        }
        return pd.DataFrame(table | {"pbr": bias_reduction(before, after)}, index=pd.Index(names, name="covariate"))

    @property
    def differences(self) -> pd.Series:
        """Return the covariates' absolute standardised differences after matching, largest first."""
        return self.balance["smd_after"].iloc[1:].abs().sort_values(ascending=False, kind="stable")

    @property
    def worst_difference(self) -> float:
        return float(np.max(self.differences.to_numpy(), initial=0))

    @property
    def quality(self) -> str:
        worst = self.worst_difference
        return "good" if worst <= GOOD_BALANCE else "middling" if worst <= POOR_BALANCE else "poor"

    @property
    def left_out(self) -> Bools:
        """Return who has no match. Someone in no set still has one, if tied on the score with a person who does."""
        return (self.sets if self.pooled is None else self.pooled) == UNMATCHED

    @property
    def unmatched(self) -> Ints:
        """Return how many of the reference and of the focal group have no match."""
        return np.bincount(self.study.focal[self.left_out], minlength=2)

    @property
    def notes(self) -> list[Note]:
        return [*self._loss_notes(), *self._balance_notes()]

    def _loss_notes(self) -> list[Note]:
        groups, notes = self.study.responses.groups, []
        smaller = int(groups.sizes[1] <= groups.sizes[0])
        if self.method == MatchingMethod.PAIR and not smaller and self.unmatched[1]:
            text = (
                f"The focal group is the larger, so partners were sought for every member of {quoted(groups.names[0])} "
                f"instead, and {counted(self.unmatched[1], 'focal member')} went unmatched. The result describes "
                "the focal members who most resemble the reference group."
            )
            notes.append(Note(text, Topic.MATCHING))
        # Pair matching is meant to leave out part of the larger group.
        for group in [smaller] if self.method == MatchingMethod.PAIR else [1, 0]:
            if lost := self.unmatched[group]:
                share = lost / groups.sizes[group]
                text = (
                    f"No match was found for {counted(lost, 'member')} ({share:.0%}) of {quoted(groups.names[group])}"
                )
                notes.append(Note(f"{text}.", Topic.MATCHING))
        if self.rule and self.method == MatchingMethod.PAIR:
            partners = set_counts(self.sets, self.study.focal)[smaller]
            if short := int((partners < self.rule.limit).sum()):
                text = f"{short:,} of {partners.size:,} sets have fewer than the {self.rule.limit} partners asked for."
                notes.append(Note(text, Topic.MATCHING))
        return notes

    def _balance_notes(self) -> list[Note]:
        if self.quality != "poor":
            return []
        worst = self.differences[self.differences > POOR_BALANCE]
        which = listing((f"{quoted(name)} ({size:.2f} SD)" for name, size in worst.items()), 3)
        text = (
            f"Balance is poor: after matching, the groups still differ in {which}. Background may explain part of "
            "the result."
        )
        return [Note(text, Topic.MATCHING, serious=True)]
