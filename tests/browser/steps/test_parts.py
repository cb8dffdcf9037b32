"""Typing, pasting and uploading a test's parts, and making a scale of one."""

from playwright.sync_api import expect

from tests.browser.test_access import faults
from tests.widgets.controls.test_parts import two_strands

PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def test_parts_are_found_typed_pasted_and_uploaded(lab, tmp_path):
    two_strands().to_csv(tmp_path / "test.csv", index=False)
    (tmp_path / "parts.csv").write_text("item,bundle\n" + "".join(f"Q{at},<b>Shape\n" for at in range(15, 21)))
    wizard, keys = lab.wizard, lab.page.keyboard
    lab.click("Screen a whole test")
    lab.upload(tmp_path / "test.csv")
    lab.next("which column")
    lab.click("Q1 … Q20 (20)")
    lab.pick("Group", "group")
    lab.next("values mean")
    lab.mark("group", "1", "Focal group")
    lab.next("Choose the methods")
    expect(wizard).to_contain_text("Parts found in the answers: “Part 1” (Q15, Q16, Q17 and 3 more)")
    expect(wizard.get_by_role("img", name="residual correlations")).to_be_visible()
    assert faults(lab, wizard) == []

    wizard.get_by_label("Bundle of Q1", exact=True).focus()
    keys.type("Whales\n\n\nBees\n\n")
    expect(wizard).to_contain_text("2 bundles: “Whales” (3) and “Bees” (2).")
    expect(wizard.get_by_label("Bundle of Q6")).to_be_focused()
    wizard.get_by_label("Bundle of Q5").evaluate(PASTE, "Ants\r\nAnts\r\n")
    expect(wizard).to_contain_text(
        "“Whales” (3) and “Ants” (2). A bundle needs two items, so these do not count: “Bees”"
    )

    wizard.get_by_label("Table of parts to upload").set_input_files(tmp_path / "parts.csv")
    expect(wizard.get_by_label("Bundle of Q20")).to_have_value("<b>Shape")
    expect(wizard.get_by_label("Bundle of Q6")).to_have_value("")
    lab.next("Look through the items")
    lab.click("Make it a scale")
    expect(wizard).to_contain_text("<b>Shape: Q15, Q16")
    expect(wizard.get_by_role("button", name="Make it a scale")).to_be_hidden()
    lab.click("Back")
    expect(wizard.get_by_label("Scale of Q15")).to_have_value("<b>Shape")
