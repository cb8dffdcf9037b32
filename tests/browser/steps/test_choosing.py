"""Choosing columns and reviewing items with the mouse."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_a_run_of_items_among_thousands_of_columns(lab):
    answers = np.random.default_rng(0).integers(2, size=(300, 2600))
    wide = pd.DataFrame(answers, columns=[f"V{number}" for number in range(2600)])
    wide.assign(V2003=range(300)).to_csv("wide.csv", index=False)
    lab.click("Screen a whole test")
    lab.click("File on the server")
    lab.wizard.get_by_label("Files").select_option(label="wide.csv")
    lab.click("Open")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("2,600 columns")
    lab.next("which column")
    lab.pick("Group", "V2005")
    items = lab.role("Items")
    assert items.get_by_role("row").count() < 300
    items.get_by_role("searchbox").fill("V20")
    items.get_by_label("V2000", exact=True).click()
    items.get_by_label("V2009", exact=True).click(modifiers=["Shift"])
    expect(lab.wizard.get_by_role("tab", name="Items")).to_contain_text("V2000 … V2009 (8)")
    expect(items.get_by_role("row").filter(has_text="V2003")).to_contain_text("looks like an ID")
    expect(items.get_by_role("row").filter(has_text="V2005")).to_contain_text("Group")


def test_a_double_click_moves_one_step_and_a_row_or_a_point_shows_its_item(lab):
    lab.click("Screen a whole test")
    lab.click("Use the example")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("4,000 rows")
    lab.wizard.get_by_role("button", name="Next").dblclick()
    lab.at("which column")
    lab.click("Show code")  # its answer comes after that of any second click
    expect(lab.wizard.locator(".dif-code")).to_be_visible()
    lab.at("which column")

    lab.click("Items")
    lab.at("Look through the items")
    shown = lab.wizard.locator(".dif-item h3")
    lab.wizard.locator(".dif-review").get_by_role("button", name="Q4").click()
    expect(shown).to_have_text("Q4")
    lab.wizard.locator(".dif-chart").nth(1).locator(".mark-symbol.role-mark path").nth(1).click()
    expect(shown).to_have_text("Q2")
    lab.wizard.locator(".dif-table").first.get_by_role("cell", name="Q9", exact=True).click()
    expect(shown).to_have_text("Q9")
    expect(lab.wizard.locator(".dif-item .dif-chart")).to_be_in_viewport()
    lab.wizard.get_by_label("Decision on Q4").select_option("drop")
    expect(lab.page.locator(".dif-saved")).to_contain_text("Without “Q4”, the total rests on 19 items")
