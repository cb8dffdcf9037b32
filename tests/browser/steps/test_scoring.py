import pandas as pd
from playwright.sync_api import expect

from tests.data.scoring.exams import KEY, exam


def test_a_key_is_typed_and_uploaded(lab, tmp_path):
    exam(lure=1.5).to_csv(tmp_path / "exam.csv", index=False)
    (tmp_path / "key.csv").write_text(f"{','.join(KEY)}\n{','.join(KEY.values())}\n")
    lab.click("Screen a whole test")
    lab.upload(tmp_path / "exam.csv")
    lab.next("which column")
    lab.click("Q1 … Q12 (12)")
    lab.pick("Group", "sex")
    lab.next("values mean")
    lab.mark("sex", "F", "Focal group")
    expect(lab.wizard.get_by_role("status")).to_contain_text("Give the answer key")
    lab.wizard.get_by_label("Answer key").press_sequentially("BCAD")
    lab.page.keyboard.press("Tab")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("4 answers, for 12 items")
    lab.wizard.get_by_label("Key file to upload").set_input_files(tmp_path / "key.csv")
    expect(lab.wizard.get_by_text("The key scores 12 of 12 items")).to_be_visible()
    lab.next("Choose the methods")
    expect(lab.wizard.get_by_text("Each item in each group")).to_be_visible()
    lab.next("Look through the items")
    expect(lab.wizard.get_by_text("the wrong option that most draws “sex = F” is “C”")).to_be_visible()

    # One click both confirms the text and goes on, whether it ends before the kernel answers or after the page moves.
    key, onward = lab.wizard.get_by_label("Answer key"), lab.wizard.get_by_role("button", name="Next")
    lab.page.set_viewport_size({"width": 1400, "height": 2400})
    for slowly in (False, True):
        lab.click("Values")
        lab.at("values mean")
        key.fill("")
        key.blur()
        expect(onward).to_be_disabled()
        key.fill("".join(KEY.values()))
        onward.hover()
        lab.page.mouse.down()
        if slowly:
            expect(lab.wizard.get_by_text("The key scores 12 of 12 items")).to_be_visible()
        lab.page.mouse.up()
        lab.at("Choose the methods")


def test_a_fixed_width_file_is_split_and_joined(lab, tmp_path):
    data = exam(lure=1.5)
    strings = data[list(KEY)].mask(data[list(KEY)].eq("D") & (data.index % 9 == 0)[:, None], " ").agg("".join, axis=1)
    lines = (f"{person:05} {string}" for person, string in zip(data["id"], strings, strict=True))
    (tmp_path / "scan.dat").write_text("\n".join(["id answers", *lines]))
    with pd.ExcelWriter(tmp_path / "roll.xlsx") as book:
        for sheet in ("Autumn", "Spring"):
            data[["id", "sex", "Q1"]][7:].to_excel(book, sheet_name=sheet, index=False)
    lab.click("Screen a whole test")
    lab.click("Upload")
    lab.wizard.get_by_label("Data file to upload").set_input_files(tmp_path / "scan.dat")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("string of answers")
    lab.enter("Column with the string", "answers")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("“answers” as 12 answers")
    lab.click("Is the background in a second file?")
    lab.wizard.get_by_label("Second file", exact=True).set_input_files(tmp_path / "roll.xlsx")
    lab.wizard.get_by_label("Sheet, data frame or file (second file)").select_option("Spring")
    lab.click("Join them")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("1,193 found a match and 7 did not")
    lab.next("which column")
    lab.click("answers.1 … answers.12 (12)")
    lab.pick("Group", "sex")
    lab.next("values mean")
    lab.mark("sex", "F", "Focal group")
    lab.wizard.get_by_label("Answer key").fill(
        "\n".join(f"{at}. {key}" for at, key in enumerate([*KEY.values(), "A"], 1))
    )
    lab.page.keyboard.press("Tab")
    expect(lab.wizard.get_by_text("The key has 1 unused answer")).to_be_visible()
    lab.next("Choose the methods")
    lab.save()
    lab.restart_kernel("Choose the methods")
