"""Turning covariates into terms: linear or categorical, with sparse and redundant ones dealt with and reported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import compress

import numpy as np

from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys, number
from dif_widgets.stats.regression.linear import independent

from .columns.amounts import is_an_amount
from .columns.column import Column
from .columns.identifiers import refuse_identifier
from .columns.value_counts import ValueCounts
from .disclosure import MIN_SHOWN, shown
from .notes import Note, Topic
from .responses import Responses

MAX_TERMS = 300
MAX_NAMED = 6
BLANK_LEVEL = "(blank)"
NOT_A_COVARIATE = "Leave it out of the covariates."


class CovariateKind(StrEnum):
    NUMERIC = "numeric"
    BINARY = "binary"
    CATEGORICAL = "categorical"


@dataclass(frozen=True, kw_only=True)
class Covariate:
    name: str
    kind: CovariateKind
    term_names: tuple[str, ...]  # a categorical one has a term for every level; models leave out the first
    terms: Floats
    used: bool = True
    remark: str = ""

    @property
    def model_terms(self) -> list[tuple[str, Floats]]:
        named = list(zip(self.term_names, self.terms, strict=True))
        return named[1:] if self.kind == CovariateKind.CATEGORICAL else named

    def set_aside(self, remark: str) -> "Covariate":
        return replace(self, used=False, remark=remark)

    @property
    def note(self) -> Note:
        action = "" if self.used else " was set aside"
        return Note(f"{quoted(self.name)}{action}: {self.remark}.", Topic.COVARIATES)


def standardise(terms: Floats) -> Floats:
    centred = terms - terms.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.vecdot(centred, centred) / terms.shape[-1])[..., None]
    centred /= np.where(spread > 0, spread, 1)
    return centred


def screen(responses: Responses, names: Sequence[str], min_share: float = 0) -> list[Covariate]:
    covariates = [covariate for name in names for covariate in _encode(responses, responses.columns[name], min_share)]
    if (count := sum(len(covariate.model_terms) for covariate in covariates if covariate.used)) > MAX_TERMS:
        raise DataError(f"The covariates make {count:,} terms, and at most {MAX_TERMS} can be fitted.", "covariates")
    return covariates


def without_redundant(covariates: list[Covariate], known: Floats) -> tuple[list[Covariate], dict[str, Floats]]:
    """Set aside each covariate that adds nothing to the known terms and the others, and return the terms left too.

    They are tried in the order of their names, so that the order of the user's list decides nothing.
    """
    by_name = sorted((covariate for covariate in covariates if covariate.used), key=lambda one: fold(one.name))
    candidates = dict(term for covariate in by_name for term in covariate.model_terms)
    if not candidates:
        return covariates, {}
    adds = independent(standardise(np.vstack([known, *candidates.values()])))[len(known) :]
    terms = dict(compress(candidates.items(), adds))
    return [_reviewed(covariate, terms) if covariate.used else covariate for covariate in covariates], terms


def _reviewed(covariate: Covariate, terms: dict[str, Floats]) -> Covariate:
    kept = [name in terms for name, _ in covariate.model_terms]
    if not any(kept):
        return covariate.set_aside("it is collinear with the other columns")
    remarks = [covariate.remark, "" if all(kept) else "some of its levels are collinear with the other columns"]
    return replace(covariate, remark="; ".join(filter(None, remarks)))


def _encode(responses: Responses, column: Column, min_share: float) -> list[Covariate]:
    """Turn one column into covariates.

    A blank is kept: as a level of its own, or as the average with an indicator (Rosenbaum and Rubin, 1984).
    """
    still_working()
    spec = responses.spec
    name = column.name
    blank = column.absent[responses.rows]
    rows = responses.rows[~blank]
    if not rows.size:
        return [_without_terms(name, CovariateKind.NUMERIC, blank.size).set_aside("it is blank for everyone")]
    if is_an_amount(spec, column, rows):
        return _numeric(responses, column, blank, min_share)
    indices = np.where(blank, len(column.levels.values), column.levels.codes[responses.rows])
    present, codes = np.flatnonzero(np.bincount(indices)), number(indices)
    counts = np.bincount(codes)
    refuse_identifier(column, rows, NOT_A_COVARIATE, as_numbers=False)
    labels = [*column.names_of(present[:-1]), BLANK_LEVEL] if blank.any() else column.names_of(present)
    if present.size > 2:
        return [_pooled(column, labels, codes, counts, min_share)]
    covariate = _one_term(name, CovariateKind.BINARY, f"{name}[{labels[-1]}]", codes)
    return [_unless_sparse(covariate, counts, min_share)]


def _one_term(name: str, kind: CovariateKind, term_name: str, values: Keys) -> Covariate:
    return Covariate(name=name, kind=kind, term_names=(term_name,), terms=values[None].astype(float, copy=False))


def _without_terms(name: str, kind: CovariateKind, rows: int) -> Covariate:
    return Covariate(name=name, kind=kind, term_names=(), terms=np.empty((0, rows)))


def _numeric(responses: Responses, column: Column, blank: Bools, min_share: float) -> list[Covariate]:
    name, rows = column.name, responses.rows[~blank]
    numbers = column.measure(rows)
    whole_column = rows.size == len(column.series)
    value_counts = column.value_counts if whole_column else ValueCounts(*np.unique(numbers, return_counts=True))
    distinct, counts = value_counts.values, value_counts.counts
    refuse_identifier(column, rows, NOT_A_COVARIATE)
    # Of two values the commoner stands in for a blank, so that the covariate stays two-valued.
    filled = numbers
    if blank.any():
        filled = np.full(blank.size, distinct[counts.argmax()] if distinct.size <= 2 else distinct @ counts / rows.size)
        filled[~blank] = numbers
    covariate = _one_term(name, CovariateKind.BINARY if distinct.size == 2 else CovariateKind.NUMERIC, name, filled)
    covariates = [_unless_sparse(covariate, counts, min_share) if distinct.size <= 2 else covariate]
    if blank.sum() >= MIN_SHOWN and blank.mean() >= min_share:
        indicator = f"{name}[{BLANK_LEVEL}]"
        covariates.append(_one_term(indicator, CovariateKind.BINARY, indicator, blank))
    return covariates


def blank_notes(responses: Responses, names: Sequence[str]) -> list[Note]:
    counts = {name: int(responses.columns[name].absent[responses.rows].sum()) for name in names}
    which = listing(f"{quoted(name)} ({count:,})" for name, count in counts.items() if 0 < count < responses.size)
    text = f"People with a blank in {which} were kept, and the blank was treated as a fact about their background."
    return [Note(text, Topic.COVARIATES)] if which else []


def _unless_sparse(covariate: Covariate, counts: Ints, min_share: float) -> Covariate:
    if counts.size == 1:
        return covariate.set_aside("it is constant")
    if (share := counts.min() / counts.sum()) < min_share:
        return covariate.set_aside(f"only {share:.1%} have its rarer value, under the minimum of {100 * min_share:g}%")
    if counts.min() < MIN_SHOWN:
        return covariate.set_aside(f"under {MIN_SHOWN} people have its rarer value")
    return covariate


def _pooled(column: Column, labels: list[str], codes: Ints, counts: Ints, min_share: float) -> Covariate:
    """Return a covariate whose rare levels share one term. While that is still rare, it takes in the next rarest."""
    alone = shown(counts, min_share * codes.size)
    order = np.argsort(counts, kind="stable")
    kept, pooled = np.flatnonzero(alone), order[~alone[order]]
    least = f"{100 * min_share:g}%" if min_share * codes.size >= MIN_SHOWN else f"{MIN_SHOWN} people"
    if not kept.size:
        remark = f"pooling its levels under the minimum of {least} leaves only one"
        return _without_terms(column.name, CovariateKind.CATEGORICAL, codes.size).set_aside(remark)
    if kept.size > MAX_TERMS:
        raise DataError(f"{quoted(column.name)} has {kept.size:,} levels; at most {MAX_TERMS} fit.", column.field)
    names = [labels[level] for level in kept]
    terms = codes == kept[:, None]
    remark = ""
    if pooled.size:
        names = [*names, "pooled levels"]
        terms = np.vstack([terms, np.isin(codes, pooled)])
        which = [quoted(labels[level]) for level in pooled[::-1] if counts[level] >= MIN_SHOWN][:MAX_NAMED]
        if unnamed := pooled.size - len(which):
            which.append(counted(unnamed, "rarer level" if which else "rare level"))
        remark = f"{listing(which)} were pooled, so that no level is under {least}"
    term_names = tuple(f"{column.name}[{name}]" for name in names)
    return Covariate(
        name=column.name,
        kind=CovariateKind.CATEGORICAL,
        term_names=term_names,
        terms=terms.astype(float),
        remark=remark,
    )
