"""Every workflow from a file to a report with the keyboard alone. The focus must never leave the wizard."""

import pytest
from playwright.sync_api import expect

import dif_widgets as dw
from tests import samples

FOCUSED = """() => {
  const node = document.activeElement;
  const label = node.role === "tab" ? node.firstChild : node.labels?.[0] ?? node; // a tab goes on to list its columns
  return node.closest(".dif-wizard") && (node.ariaLabel ?? label.textContent).trim();
}"""


class Keys:
    def __init__(self, lab):
        self.lab, self.press, self.type = lab, lab.page.keyboard.press, lab.page.keyboard.type

    def reach(self, name, key="Tab"):
        for _ in range(40):
            focused = self.lab.page.evaluate(FOCUSED)
            assert focused is not None, f"The focus left the wizard on the way to {name}"
            if focused == name:
                return
            self.press(key)
        raise AssertionError(f"{key} never reached {name}")

    def next(self, title):
        expect(self.lab.wizard.get_by_role("button", name="Next")).to_be_enabled()
        self.reach("Next")
        self.press("Enter")
        self.lab.at(title)
        expect(self.lab.wizard.locator("h2")).to_be_focused()

    def start(self, card, path):
        wizard = self.lab.wizard
        wizard.get_by_role("button", name="Start").focus()
        self.reach(card)
        self.press("Enter")
        self.lab.at("Get your data")
        self.reach("Upload")
        self.press("Space")
        expect(wizard.get_by_label("Data file to upload")).to_be_visible()
        with self.lab.page.expect_file_chooser() as dialog:
            self.reach("Data file to upload")
            self.press("Space")
        dialog.value.set_files(path)
        expect(wizard.locator(".dif-preview")).to_contain_text(path.name)
        expect(wizard.get_by_label("Data file to upload")).to_be_focused()
        self.next("which column")
        expect(wizard.get_by_role("tablist")).to_be_visible()
        self.press("Tab")

    def pick(self, role, *columns, run=False):
        """From the list of roles, and back to it."""
        self.reach(role, "ArrowDown")
        while self.lab.page.evaluate("!document.activeElement.closest('.dif-columns')"):
            self.press("Tab")
        for place, column in enumerate(columns):
            self.reach(column, "ArrowDown")
            self.press("Shift+Space" if run and place else "Space")
        self.reach(role, "Shift+Tab")

    def choose(self, menu, letters):
        expect(self.lab.wizard.get_by_label(menu, exact=True)).to_be_visible()
        self.reach(menu)
        self.type(letters)

    def finish(self, *titles):
        for title in titles:
            self.next(title)
        self.reach("Download HTML report")
        with self.lab.page.expect_download() as download:
            self.press("Enter")
        expect(self.lab.wizard.get_by_role("button", name="Download HTML report")).to_be_focused()
        return download.value.path().read_text(encoding="utf-8")


@pytest.fixture
def keys(lab):
    return Keys(lab)


def test_the_propensity_workflow(keys, pupils, tmp_path):
    pupils.assign(region=pupils["id"] % 4).to_csv(tmp_path / "pupils.csv", index=False)
    keys.start("Analyse a task score", tmp_path / "pupils.csv")
    keys.pick("Task", "write")
    keys.pick("Group", "gender")
    keys.pick("Ability", "read")
    keys.pick("Background", "ses", "region")
    keys.reach("Reliability of the ability score")
    keys.type("0.75 to 0.9\n")
    keys.next("values mean")
    keys.choose("gender: male", "F")
    expect(keys.lab.wizard.get_by_role("status")).to_contain_text("Amounts or categories?")
    keys.choose("Amounts or categories: region", "C")
    report = keys.finish("Screen the covariates", "Match the groups", "Test for DIF", "hidden bias", "The verdict")
    assert ("from 0.75 to 0.90" in report, "region[" in report) == (True, True)

    keys.reach("Reliability of the ability score")
    keys.press("Home")
    expect(keys.lab.wizard).to_contain_text("If the reliability is 0.75")
    keys.reach("Use 0.75 as the reliability")
    keys.press("Enter")
    expect(keys.lab.wizard.get_by_role("button", name="Treat it as unknown")).to_be_focused()


def test_the_multilevel_workflow(keys, women, tmp_path):
    women.to_csv(tmp_path / "women.csv", index=False)
    keys.start("Analyse a yes/no answer", tmp_path / "women.csv")
    for role, column in {"Question": "use", "Group": "urban", "Ability": "age", "Cluster": "district"}.items():
        keys.pick(role, column)
    keys.next("values mean")
    keys.choose("urban: Y", "F")
    keys.choose("use: Y", "Ans")
    report = keys.finish("who is analysed", "model series", "Compare the estimates", "The verdict")
    assert "hardly predicts this item" in report


def test_the_rater_workflow(keys, tmp_path):
    dw.datasets.marked_essays().to_csv(tmp_path / "marks.csv", index=False)
    keys.start("Compare raters", tmp_path / "marks.csv")
    for role, column in {"Mark": "Essay", "Person": "Candidate", "Rater": "Marker", "Group": "English"}.items():
        keys.pick(role, column)
    keys.next("values mean")
    keys.choose("English: Learner", "F")
    assert "1 of 12 raters" in keys.finish("how the raters mark", "each rater's gap", "The verdict")

    keys.reach("Is my sample big enough?")
    keys.press("Space")
    expect(keys.lab.wizard.get_by_role("button", name="Estimate the power")).to_be_visible()
    keys.reach("Estimate the power")
    keys.press("Enter")
    expect(keys.lab.wizard).to_contain_text("A provisional result")
    keys.reach("Stop")
    keys.press("Enter")
    expect(keys.lab.wizard.get_by_role("button", name="Stop")).to_be_hidden()
    keys.reach("Estimate the power")


def test_the_screen(keys, tmp_path):
    data = samples.verbal()
    data.to_csv(tmp_path / "verbal.csv", index=False)
    keys.start("Screen a whole test", tmp_path / "verbal.csv")
    keys.pick("Items", data.columns[1], data.columns[-1], run=True)
    expect(keys.lab.wizard.get_by_role("tab", name="Items")).to_contain_text("(24)")
    keys.pick("Group", "Gender")
    keys.next("values mean")
    keys.choose("Gender: M", "F")
    keys.next("Choose the methods")
    keys.next("Look through the items")
    item = keys.lab.wizard.locator(".dif-review button").first.text_content()
    keys.reach(f"Decision on {item}")
    keys.type("D")
    keys.reach(f"Comment on {item}")
    keys.type("Rather dated.")
    assert "Rather dated." in keys.finish("The verdict")
