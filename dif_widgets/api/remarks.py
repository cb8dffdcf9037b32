"""What the user adds to reports: covers and decisions. All are kept, and none follows to another analysis unasked."""

from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dif_widgets.errors import listing, quoted
from dif_widgets.options.fields import as_tuple, names_in
from dif_widgets.options.groupings import must_name_groups

LAYOUT = ("audience", "paper")  # these suit any analysis
Options = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Subject:
    """Which analysis a remark is about."""

    answers: str = ""
    comparison: str = ""  # which groups, in which data
    items: frozenset[str] = frozenset()  # of a screen

    @classmethod
    def of(cls, examined: Collection[str], options: Options, origin: str) -> "Subject":
        groups = listing(map(quoted, names_in(options.get("group"))))
        if must_name_groups(options) and (focal := as_tuple(options.get("focal"))):
            groups += f" ({listing(map(str, focal))})"
        return cls(
            answers=listing(map(quoted, sorted(set(examined))), 2),
            comparison=f"{groups} in {quoted(origin)}",
            items=frozenset(examined if "items" in options else ()),
        )

    @property
    def name(self) -> str:
        return f"{self.answers} by {self.comparison}"


@dataclass(frozen=True, kw_only=True)
class Review:
    """The decisions on one test under one comparison. It stays the same test as items are ticked and unticked."""

    comparison: str
    items: frozenset[str]
    decisions: Mapping[str, Mapping[str, str]]

    def is_of(self, subject: Subject) -> bool:
        return self.comparison == subject.comparison and not self.items.isdisjoint(subject.items)


@dataclass(frozen=True, kw_only=True)
class Remarks:
    layout: Options = field(default_factory=dict)
    covers: Mapping[str, Options] = field(default_factory=dict)  # by the subject's name, the latest last
    reviews: tuple[Review, ...] = ()  # the latest last

    def decisions(self, subject: Subject) -> dict[str, Mapping[str, str]]:
        return {item: said for one in self.reviews if one.is_of(subject) for item, said in one.decisions.items()}

    def written(self, subject: Subject) -> dict[str, Any]:
        """Return the cover and the decisions as options of `to_report`, with those on items since left out marked."""
        decisions = {
            item: dict(said) if item in subject.items else {**said, "examined": False}
            for item, said in self.decisions(subject).items()
        }
        return {**self.covers.get(subject.name, {})} | ({"decisions": decisions} if decisions else {})

    def edited(self, subject: Subject, changes: Options) -> "Remarks":
        """Return the remarks with these changes to the layout or the cover. An empty value is taken back."""
        options = {**self.layout, **self.covers.get(subject.name, {}), **changes}
        given = {name: value for name, value in options.items() if value}
        cover = {name: value for name, value in given.items() if name not in LAYOUT}
        others = {name: other for name, other in self.covers.items() if name != subject.name}
        layout = {name: value for name, value in given.items() if name in LAYOUT}
        return replace(self, layout=layout, covers=(others | {subject.name: cover}) if cover else others)

    def decided(self, subject: Subject, changes: Mapping[str, Mapping[str, str]]) -> "Remarks":
        """Return the remarks with a new `decision` or `comment` on these items. An empty one is taken back."""
        decisions = self.decisions(subject)
        for item, said in changes.items():
            decisions[item] = {part: text for part, text in {**decisions.get(item, {}), **said}.items() if text.strip()}
        review = Review(
            comparison=subject.comparison,
            items=subject.items.union(*(one.items for one in self.reviews if one.is_of(subject))),
            decisions={item: said for item, said in decisions.items() if said},
        )
        others = tuple(one for one in self.reviews if not one.is_of(subject))
        return replace(self, reviews=(*others, review) if review.decisions else others)

    def on_offer(self, subject: Subject) -> "Remarks":
        """Return the latest cover, and the latest review of these items, as far as this analysis lacks its own."""
        covers = [] if subject.name in self.covers else list(self.covers.items())
        reviews = [one for one in self.reviews if not one.items.isdisjoint(subject.items)]
        return Remarks(covers=dict(covers[-1:]), reviews=() if self.decisions(subject) else tuple(reviews[-1:]))

    def adopted(self, subject: Subject) -> "Remarks":
        offer, remarks = self.on_offer(subject), self
        for cover in offer.covers.values():
            remarks = remarks.edited(subject, cover)
        for review in offer.reviews:
            remarks = remarks.decided(subject, review.decisions)
        return remarks

    def merged(self, later: "Remarks") -> "Remarks":
        """Return both sets of remarks. The later one counts where they differ."""
        covers = {name: {**self.covers.get(name, {}), **cover} for name, cover in later.covers.items()}
        earlier = {name: cover for name, cover in self.covers.items() if name not in covers}
        remarks = replace(self, layout={**self.layout, **later.layout}, covers=earlier | covers)
        for review in later.reviews:
            remarks = remarks.decided(Subject(comparison=review.comparison, items=review.items), review.decisions)
        return remarks

    def to_share(self, subject: Subject, origin: str) -> "Remarks":
        """Return only the remarks on these data and those on offer, so that no forgotten ones travel with a file."""
        ending, offer = f" in {quoted(origin)}", self.on_offer(subject)
        covers = {name: cover for name, cover in self.covers.items() if name.endswith(ending) or name in offer.covers}
        reviews = (one for one in self.reviews if one.comparison.endswith(ending) or one in offer.reviews)
        return replace(self, covers=covers, reviews=tuple(reviews))

    def to_json(self) -> dict[str, Any]:
        """Return the remarks as JSON. A cover names its logo by position, since one logo often serves them all."""
        logos = list(dict.fromkeys(cover["logo"] for cover in self.covers.values() if "logo" in cover))
        covers = [
            {**cover, "subject": name} | ({"logo": logos.index(cover["logo"])} if "logo" in cover else {})
            for name, cover in self.covers.items()
        ]
        reviews = [vars(review) | {"items": sorted(review.items)} for review in self.reviews]
        encoded = [b64encode(logo).decode() for logo in logos]
        parts = {"layout": dict(self.layout), "covers": covers, "reviews": reviews, "logos": encoded}
        return {name: part for name, part in parts.items() if part}

    @classmethod
    def from_json(cls, stored: Options) -> "Remarks":
        from dif_widgets.present.decisions import read_decisions
        from dif_widgets.present.report import ReportOptions, read_logo

        logos = [b64decode(logo, validate=True) for logo in stored.get("logos", ())]
        layout, covers, reviews = dict(stored.get("layout", {})), {}, []
        for cover in map(dict, stored.get("covers", ())):
            covers[str(cover.pop("subject"))] = cover
            if "logo" in cover:
                cover["logo"] = logos[cover["logo"]]
                read_logo(cover["logo"])
        for options in (layout, *covers.values()):
            ReportOptions.of(options)
        if not layout.keys() <= set(LAYOUT):  # a logo there could name a file of the server
            raise ValueError("not a layout")
        for review in stored.get("reviews", ()):
            read_decisions(review["decisions"])
            decisions = {
                item: {"decision": said} if isinstance(said, str) else {part: str(said[part] or "") for part in said}
                for item, said in review["decisions"].items()
            }
            items = frozenset(map(str, [*review["items"], *decisions]))
            reviews.append(Review(comparison=str(review["comparison"]), items=items, decisions=decisions))
        return cls(layout=layout, covers=covers, reviews=tuple(reviews))
