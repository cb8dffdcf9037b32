"""The classical methods that a screen can show beside its verdict. Each is an entry here and a module in `methods`."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: str
    citation: str  # for a paper. A source in brackets is listed if `REFERENCES` has it.
    for_ratings: str = ""  # the citation of its form for items with more than two answers, if that is another
    irt: bool = False  # it fits an item response model, and needs no matching score
    random_items: bool = False  # it fits a crossed model, and needs none either
    sees_nonuniform: bool = True
    takes_ability: bool = True
    uses_clusters: bool = False
    needs_clusters: bool = False

    @property
    def on_totals(self) -> bool:
        return not (self.irt or self.random_items)

    def cited_for(self, binary: bool, ratings: bool) -> str:
        """Return the citation of the forms that a test with these kinds of item needs."""
        if not (ratings and self.for_ratings):
            return self.citation
        return f"{self.citation} or, for ratings, {self.for_ratings}" if binary else self.for_ratings


_METHODS = (
    Method(
        name="mh",
        title="Mantel-Haenszel",
        citation="the Mantel-Haenszel procedure (Mantel & Haenszel, 1959) as applied to DIF (Holland & Thayer, 1988)",
        for_ratings="Mantel's test (Mantel, 1963) as applied to DIF (Zwick et al., 1993)",
        sees_nonuniform=False,
        uses_clusters=True,
    ),
    Method(
        name="logistic",
        title="Logistic regression",
        citation="logistic regression (Swaminathan & Rogers, 1990)",
        for_ratings="cumulative logit regression (Zumbo, 1999), or linear regression of a continuous score",
    ),
    Method(
        name="standardization",
        title="Standardization",
        citation="standardization (Dorans & Kulick, 1986)",
        for_ratings="the standardized mean difference (Dorans & Schmitt, 1991)",
        sees_nonuniform=False,
    ),
    Method(
        name="sibtest",
        title="SIBTEST",
        citation=(
            "SIBTEST (Shealy & Stout, 1993) with its crossing form (Li & Stout, 1996) in the improved version "
            "(Chalmers, 2018)"
        ),
        for_ratings="polytomous SIBTEST (Chang et al., 1996) with its crossing form (Chalmers, 2018)",
        takes_ability=False,
    ),
    Method(name="lord", title="Lord's test", citation="Lord's chi-square (Lord, 1980)", irt=True),
    Method(
        name="raju",
        title="Raju's areas",
        citation="areas between item curves (Raju, 1988) with their significance tests (Raju, 1990)",
        irt=True,
    ),
    Method(
        name="irt_lr",
        title="IRT likelihood ratio",
        citation="IRT likelihood-ratio tests (Thissen et al., 1993)",
        irt=True,
    ),
    Method(
        name="multilevel",
        title="Multilevel models",
        citation="multilevel models (Swanson et al., 2002) in a nested series (Chen Kaptur et al., 2024)",
        uses_clusters=True,
        needs_clusters=True,
    ),
    Method(
        name="crossed",
        title="Random items",
        citation="a mixed model with people and items as crossed random effects (Van den Noortgate & De Boeck, 2005)",
        random_items=True,
        sees_nonuniform=False,
        takes_ability=False,
    ),
)
METHODS = {method.name: method for method in _METHODS}
