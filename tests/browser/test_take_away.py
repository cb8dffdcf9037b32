"""What leaves the wizard for a paper: the copied text, and Word."""

import docx
from playwright.sync_api import expect

from tests.browser.test_extension import NEGLIGIBLE, export, finish_the_example

READ_CLIPBOARD = """async () => {
    const [item] = await navigator.clipboard.read();
    return Promise.all(["text/plain", "text/html"].map(async (type) => (await item.getType(type)).text()));
}"""


def test_the_text_is_copied_with_its_italics_and_word_comes_from_the_wizard_and_the_menu(lab, tmp_path_factory):
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    finish_the_example(lab)
    lab.click("Text for a paper")
    expect(lab.wizard.get_by_text("was examined in")).to_be_visible()
    lab.click("Copy the text")
    expect(lab.wizard.get_by_text("Copied.")).to_be_visible()
    plain, rich = lab.page.evaluate(READ_CLIPBOARD)
    assert plain.startswith("Method\n")
    assert "showed negligible" in plain
    assert "<i>p</i>" in rich

    downloaded = lab.download("Download Word report", tmp_path_factory.mktemp("desktop"))
    lab.save()
    for path in (downloaded, export(lab, "DIF_report_Word")):
        assert any(NEGLIGIBLE in line.text for line in docx.Document(str(path)).paragraphs)
