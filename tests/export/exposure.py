"""Pupils among whom a few have values of their own, an analysis of every kind, and all that a result gives out."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import dif_widgets as dw
from dif_widgets.present.catalogue import all_figures, all_tables
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.outlines import outline_of
from dif_widgets.present.stakeholder import in_brief
from dif_widgets.workflows.audit.outcome import AuditOutcome
from tests.helpers import pdf_pages
from tests.pupils import ITEMS, SCORES, multilevel, propensity, pupils, screen

SECRET = "secret"
NAMING = ("school", "region", "sex", "club", "set", "stratum", "choice", "form", "paper")
MARKS = {"person": "pupil", "rater": "rater", "group": "sex", "focal": "F", "reference": "M"}
AUDIT = {"group": ["sex", "region", ["sex", "region"]], "focal": None}
KEYED = {"items": [*ITEMS[:6], "choice"], "key": {"choice": "right"}}
SPECS = {
    "multilevel": multilevel(item="task", covariates=["region", "club"], cluster_covariates=["sector"], reference="M"),
    "ordinal": multilevel(item="rating", covariates=["region"], random_slopes=["group"], reference="M"),
    "three groups": multilevel(covariates=["region", "club"], focal=["F", "X"], reference="M"),
    "survey": multilevel(covariates=["region"], psu="school", strata="stratum", reference="M"),
    "full matching": propensity(covariates=["age", "region", "club"], reference="M"),
    "pairs": propensity(
        covariates=["age", "region", "club"], min_share=0, method="pair", exact=["school"], reference="M"
    ),
    "given sets": propensity(sets="set", reference="M"),
    "screen": screen(**KEYED, cluster="school", reference="M", cut_score=4),
    "booklets": screen(booklet="form", blanks="wrong", reference="M"),
    "raters": dw.RaterDIF(score="mark", task="paper", **MARKS),
    "rated task": dw.PropensityDIF(item="mark", ability=SCORES, covariates=["region"], **MARKS),
    "screen audit": screen(items=ITEMS[:6], **AUDIT),
    "multilevel audit": multilevel(group=["sex", "club"], focal=None, covariates=["region"]),
    "propensity audit": propensity(group=["sex", "age"], focal=None, bands={"age": [14]}, covariates=["region"]),
    "rater audit": dw.RaterDIF(score="mark", person="pupil", rater="rater", group=["sex", "region"]),
}


def with_rare_values(sizes, spec, seed=0):
    """Everything that under five people share has SECRET in it, in two spellings. So has every pupil's ID."""
    rng = np.random.default_rng(seed)
    data = pupils(500, dif=-1, seed=seed)
    data = data.assign(
        pupil=[f"{SECRET}{number}" for number in data.index],
        school="School " + (data["school"] % 6).astype(str),
        club=rng.choice(["chess", "none"], 500),
        set="Set " + (data.index % 40).astype(str),
        stratum=np.where(data["school"] % 2, "odd", "even"),
        form=np.where(data.index % 2, "Form A", "Form B"),
        paper=rng.choice(["Letter", "Essay"], 500),
        choice=np.where(data["q7"], "right", rng.choice(["near", "far"], 500)),
    )
    data["sector"] = np.where(data["school"] < "School 3", "state", "church")
    data.loc[400:, "sex"] = "X"
    data["q11"] = data["q11"].mask(data["form"] == "Form A")
    for column in NAMING:
        rows = rng.permutation(400)
        for at, size in enumerate(sizes):
            own = rows[5 * at : 5 * at + size]
            data.loc[own, column] = [f"{SECRET.upper() if place % 2 else SECRET} {at}" for place in range(size)]
            if column == "school":
                data.loc[own, "sector"] = data.loc[own, "school"]
    if not spec.named("rater"):
        return data
    marks = pd.concat([data.assign(rater=(data.index + turn) % 6) for turn in (0, 1)], ignore_index=True)
    return marks.assign(mark=(marks["task"] + 0.3 * marks["rater"] + rng.normal(size=len(marks))).round())


def with_its_groupings(result):
    yield result
    if isinstance(result.outcome, AuditOutcome):
        yield from map(type(result), result.outcome.parts.values())


def frames_of(result):
    """Yield every table, and the data of every chart."""
    yield from all_tables(outline_of(result.outcome)).items()
    for name, chart in charts_of(result).items():
        yield from ((name, pd.DataFrame(rows)) for rows in chart["datasets"].values())


def charts_of(result):
    return {
        name: figure.draw().to_dict(validate=False) for name, figure in all_figures(outline_of(result.outcome)).items()
    }


def said_by(result):
    """Return all its words and tables as one text, without drawing the charts."""
    sections = [*map(result.section, outline_of(result.outcome).builders()), in_brief(result.outcome.anonymous)]
    blocks = [block for section in sections for block in section.blocks]
    parts = [[one.caption, one.alt] if isinstance(one, Figure) else one.to_json() for one in blocks]
    tables = [table.to_csv() for table in all_tables(outline_of(result.outcome)).values()]
    models = list(map(repr, getattr(result, "models", {}).values()))
    return json.dumps([repr(result), result.notes, result.spec.options(), parts, tables, models], ensure_ascii=False)


def files_of(result):
    """Yield the name and the text of every kind of file, but for the copy of the rows beside a notebook."""
    for audience in ("analyst", "stakeholder"):
        yield f"{audience} HTML", result.to_report("x.html", audience=audience).read_text("utf-8")
    yield "PDF", " ".join(pdf_pages(result.to_report("x.pdf", audience="stakeholder")))
    for path in (result.to_notebook("x.ipynb"), result.to_csv("x.csv"), result.spec.save("x.json")):
        yield path.name, Path(path).read_text("utf-8")
    for path in (result.to_excel("x.xlsx"), result.to_charts("x.zip"), result.to_report("x.docx")):
        with zipfile.ZipFile(path) as archive:
            yield path.name, "".join(archive.read(name).decode() for name in archive.namelist() if ".png" not in name)
