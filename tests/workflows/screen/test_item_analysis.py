import numpy as np
import pandas as pd
import pytest

from tests.data.scoring.exams import ITEMS, KEY, by_hand, exam, screen
from tests.helpers import pdf_pages

NUMBERS = ["mean", "item_rest", "skipped", "not_reached"]


def words(result, section):
    return " ".join(getattr(block, "text", "") for block in result.section(section).blocks)


def options(result, item="Q3"):
    return result.table("options").query("item == @item").set_index("option")


def test_the_usual_statistics():
    data = exam()
    result = screen().fit(data)
    items, groups = result.table("item_analysis"), result.table("group_analysis").set_index("level")
    for sex, own in by_hand(data).groupby("sex")[ITEMS]:
        found, total = items[items["level"] == f"sex = {sex}"], own.sum(axis=1)
        assert found[["item", "key", "people"]].to_numpy().tolist() == [[*pair, len(own)] for pair in KEY.items()]
        np.testing.assert_allclose(found["mean"], own.mean())
        np.testing.assert_allclose(found["item_rest"], [own[item].corr(total - own[item]) for item in ITEMS])
        alpha = 12 / 11 * (1 - own.var().sum() / total.var())
        assert groups.loc[f"sex = {sex}", ["mean_total", "reliability"]].tolist() == pytest.approx(
            [total.mean(), alpha]
        )


@pytest.mark.parametrize(("blanks", "people"), [("missing", [432, 384]), ("wrong_until_last", [480, 384])])
def test_skips_are_counted_apart_from_items_not_reached(blanks, people):
    data = exam()
    women = data.index[data["sex"] == "F"]
    data.loc[women[:48], "Q2"] = data.loc[women[:96], ["Q11", "Q12"]] = None
    found = screen(blanks=blanks).fit(data).table("item_analysis").query("level == 'sex = F'").set_index("item")
    assert found.loc[["Q2", "Q11"], "people"].tolist() == people
    np.testing.assert_allclose(found.loc[["Q2", "Q11"], ["skipped", "not_reached"]], [[0.1, 0], [0, 0.2]])


@pytest.mark.slow
def test_a_weight_counts_as_so_many_people():
    data = exam(lure=1.5)
    data.loc[::7, "Q4"] = None
    data["weight"] = 1 + 2 * (data["Q3"] == "B")
    weighted = screen(weights="weight").fit(data)
    copied = screen(distinct_people=True).fit(data.loc[data.index.repeat(data["weight"])])
    np.testing.assert_allclose(weighted.table("item_analysis")[NUMBERS], copied.table("item_analysis")[NUMBERS])
    np.testing.assert_allclose(*(one.table("group_analysis")["reliability"] for one in (weighted, copied)))
    np.testing.assert_allclose(options(weighted)["focal_share"], options(copied)["focal_share"])
    # The priors weigh a little more in the weighted fit, whose effective size is smaller.
    np.testing.assert_allclose(options(weighted)["gap"], options(copied)["gap"], atol=0.01)


@pytest.mark.slow
def test_the_option_that_draws_the_focal_group_is_named_in_both_reports(tmp_path):
    result = screen().fit(exam(3000, lure=1.5))
    found = options(result)
    assert found.index[found["stands_out"]].tolist() == [found["gap"].idxmax()] == ["C"]
    np.testing.assert_allclose(found[["focal_share", "reference_share", "reference_matched"]].sum(), 1)
    for audience in ("analyst", "stakeholder"):
        text = result.to_report(tmp_path / f"{audience}.html", audience=audience).read_text()
        assert "the wrong option that most draws “sex = F” is “C”" in text
        assert "The answers to “Q3”, at equal ability" in text
    sheets = pd.read_excel(result.to_excel(tmp_path / "tables.xlsx"), sheet_name=None)
    np.testing.assert_allclose(sheets["options"]["gap"], result.table("options")["gap"])
    np.testing.assert_allclose(sheets["item_analysis"]["mean"], result.table("item_analysis")["mean"])


@pytest.mark.slow
def test_the_pages_of_the_short_report_are_numbered(tmp_path):
    pages = pdf_pages(screen().fit(exam(lure=1.5)).to_report(tmp_path / "report.pdf", audience="stakeholder"))
    assert len(pages) > 1
    assert "How this was checked" not in pages[0]
    assert all(page.strip().endswith(f"{at} / {len(pages)}") for at, page in enumerate(pages, start=1))


def test_no_option_is_blamed_for_an_item_that_is_merely_harder():
    result = screen().fit(exam(3000, dif=1.2))
    assert "no one option explains the gap" in words(result, "items")


def test_an_item_that_favours_the_focal_group_names_what_draws_the_others():
    assert "most draws “sex = F” is “C”" in words(screen(focal="M").fit(exam(3000, lure=1.5)), "items")


def test_a_gap_in_ability_is_no_gap_in_options():
    table = screen().fit(exam(20_000, gap=1.0)).table("options")
    assert (table["focal_share"] - table["reference_share"]).abs().max() > 0.2
    assert table["gap"].abs().max() < 0.025  # three standard errors


def test_nothing_is_shown_about_fewer_than_five_people():
    data = exam(lure=1.5)
    women = data.index[data["sex"] == "F"]
    data.loc[women[:2], "Q3"], data.loc[women[3:], "Q6"] = "E", None
    result = screen().fit(data)
    items = result.table("item_analysis")
    assert items.query("people < 5")[["mean", "item_rest"]].isna().all(axis=None)
    assert len(items.query("people < 5")) == 1
    assert "E" not in options(result).index
    assert (options(result)["focal_share"] * len(women) >= 5).all()
