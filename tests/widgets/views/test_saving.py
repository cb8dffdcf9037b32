"""Saving and downloading from the wizard's last step, without a browser."""

import io
import zipfile
from pathlib import Path

import pytest

import dif_widgets as dw
from dif_widgets.widgets.controls.browser import Downloader
from tests import samples
from tests.widgets.moves import descendants, go, press, text, view


def at_the_downloads(data, spec):
    wizard = dw.wizard(data, spec)
    assert go(wizard, "report") == "report"
    press(wizard, "Tables, charts and a notebook")
    return wizard


def save_as(wizard, name):
    view(wizard).saving.name.value = name
    press(wizard, "Save")
    return text(view(wizard).saving)


def test_replacing_is_offered_only_where_it_will_be_done(women):
    women.to_csv("women.csv")
    wizard = at_the_downloads("women.csv", dw.MultilevelDIF(**samples.CONTRACEPTION))
    for name in ("notes.txt", "panel.xlsx"):
        Path(name).write_text("mine")
    for name, reason in {"women.csv": "is an input", "notes.txt": "must end in", "no/a.csv": "does not exist"}.items():
        said = save_as(wizard, name)
        assert reason in said
        assert "Replace it" not in said
    assert "kept in the folder “replaced”" in save_as(wizard, "panel.xlsx")
    press(wizard, "Replace it")
    assert zipfile.is_zipfile("panel.xlsx")
    assert [path.read_text() for path in Path("replaced").iterdir()] == ["mine"]


def unpacked(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


MARKING = {"person": "Candidate", "rater": "Marker", "group": "English", "focal": "Learner"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        dw.RaterDIF(score="Essay", **MARKING),
        dw.PropensityDIF(item="Essay", ability="Reading", reliability=0.9, covariates=["Age"], **MARKING),
    ],
    ids=["raters", "propensity"],
)
def test_stakeholders_are_warned_of_exactly_the_downloads_that_name_raters(spec, monkeypatch):
    data = dw.datasets.marked_essays()
    person = data.groupby("Candidate").ngroup()
    data = data.assign(Reading=data.groupby("Candidate")["Essay"].transform("mean") + person % 5, Age=20 + person % 7)
    offered = []
    monkeypatch.setattr(Downloader, "offer", lambda self, name, content: offered.append(content))
    wizard = at_the_downloads(data, spec)
    assert "still name" not in text(wizard)
    wizard.state.describe_report(audience="stakeholder")
    warning = view(wizard)._named_above.value.partition("still name")[2]
    labels = [getattr(one, "description", "") for one in descendants(view(wizard))]
    downloads = [label for label in labels if "(CSV" in label or "(Excel" in label or "SVG" in label or "HTML" in label]
    assert len(downloads) >= 4
    for label in downloads:
        press(wizard, label)
        assert (b"Marker 0" in unpacked(offered.pop())) == (label.partition(" (")[0] in warning), label
