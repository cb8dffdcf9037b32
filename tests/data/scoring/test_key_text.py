from contextlib import suppress
from itertools import product

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.data.scoring.key_answers import key_as_text
from dif_widgets.data.scoring.key_text import ParsedKey, parse_key

ITEMS = ["Q1", "Q2", "Q 3", "Q10"]
KEY = dict(zip(ITEMS, "ACAD", strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "ACAD",
        "AC AD",
        "A C A D",
        "A, C, A, D\n",
        "A\tC\tA\tD",
        "A\r\nC\r\nA\r\nD\r\n",
        "key\nA\nC\nA\nD",
        "1. A\n2. C\n3) A\n10 D",
        "number,answer\n10,D\n1,A\n2,C\n03,A",
        "1,2,3,10\nA,C,A,D",
        "Key: ACAD",
        "KEY,A,C,A,D,,",
        "Answer key\nA\nC\nA\nD",
        "key,item\nA,Q1\nC,Q2\nA,Q 3\nD,Q10",
        "Item,Points,Correct choice\nQ1,1,A\nQ2,2,C\nQ 3,1,A\nQ10,1,D",
        "Item,Answers,Key,Key 2\nQ1,5,A,\nQ2,5,C,\nQ 3,5,A,\nQ10,5,D,",
        "Spring exam;;\n;;\n;Item;Key\n;Q1;A\n;Q2;C\n;Q 3;A\n;Q10;D",
        ",item,key\n0,Q1,A\n1,Q2,C\n2,Q 3,A\n3,Q10,D",
        "Spring exam\nQ1 - A\nQ2) C\nQ 3. A\nQ10=D",
        "Details,Values,\nItem,Points,Key\n1.0,1,A\n2.0,1,C\n3.0,1,A\n10.0,1,D",
        "Q1 Q2 Q10 3\nA C D A",
        '"Q1","A"\n"Q2","C"\n"Q 3","A"\n"Q10","D"',
        "Q10: D\nq1 = A\nQ2\tC\nQ 3 A",
        "Q1: A, Q2: C, Q 3: A, Q10: D",
        "Frage,Lösung\nQ1,A\nQ2,C\nQ 3,A\nQ10,D",
        '"","item","topic","key"\n"1","Q1","sums","A"\n"2","Q2","sums","C"\n"3","Q 3","x, y","A"\n"4","Q10","z","D"',
        "id\tQ10\tQ1\tQ2\tQ 3\nKEY\tD\tA\tC\tA",
    ],
)
def test_a_key_as_people_write_it(text):
    assert parse_key(text, ITEMS) == ParsedKey(KEY)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("A, BCD, -, B or C", {"Q1": "A", "Q2": "BCD", "Q10": ["B", "C"]}),
        ("A\nB,C\nD\nA", {"Q1": "A", "Q2": "B,C", "Q 3": "D", "Q10": "A"}),
        ("Q1: B, C\nQ2: New York", {"Q1": "B, C", "Q2": "New York"}),
        ("1324", {"Q1": "1", "Q2": "3", "Q 3": "2", "Q10": "4"}),
        ("A-AD", {"Q1": "A", "Q 3": "A", "Q10": "D"}),
        (" \n", {}),
        ("A,,A,D", {"Q1": "A", "Q 3": "A", "Q10": "D"}),
        ("1.5\n2.25\n3.1\n10.2", {"Q1": "1.5", "Q2": "2.25", "Q 3": "3.1", "Q10": "10.2"}),
        ("1,3,2,4", {"Q1": "1", "Q2": "3", "Q 3": "2", "Q10": "4"}),
        ('item,key\nQ1,"B,C"\nQ2,A or C', {"Q1": "B,C", "Q2": ["A", "C"]}),
        ("Q1: 20=2, 10 or 11 = 1; 70=0\nQ2: B", {"Q1": {"20": 2, "10": 1, "11": 1, "70": 0}, "Q2": "B"}),
        ("item,answer,points\nQ1,20,2\nQ1,10,0.5\nQ2,B,1", {"Q1": {"20": 2, "10": 0.5}, "Q2": {"B": 1}}),
    ],
)
def test_several_marks_alternatives_and_gaps(text, key):
    assert parse_key(text, ITEMS).key == key
    assert parse_key(key_as_text(key), ITEMS).key == key


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ACA", "3 answers, for 4 items"),
        ("A C A D B", "5 answers, for 4 items"),
        ("A BC D", "3 answers, for 4 items"),
        ("Q1: A\nQ22: C", "no line for “Q2”, and “Q22” is none of the items"),
        ("1. A\n2. C\n3. A\n4. D", "no line for “Q10”, and “4” is none"),
        ("1,2\n2,3", "no line for “Q 3”"),
        ("Item,Points\nQ1,1\nQ2,2", "has “Points”, but no answers"),
        ("Q1: A\nC\nQ2: B", "“C” has a line to itself"),
        ("Item,Key\nQ1,A\n,C\nQ2,B", "“C” has a line to itself"),
        ("Item,Key,Key 2\nQ1,A,C\nQ2,B,", "answers under “Key” and “Key 2”"),
        ("Item,Key,Oder\nQ1,A,C\nQ2,B,", "answers under “Key” and “Oder”"),
        ("Item,Key,Alternative answer\nQ1,A,C\nQ2,B,D", "answers under"),
        ("Item,Key\nQ1,A,C\nQ2,B", "“Q1” has several cells"),
        ("Frage\tPunkte\tLösung\nQ1\t1\t2\nQ2\t1\t3", "“Q1” has several cells"),
        ("Topic,Points,Key\nx,1,A\ny,1,C\nz,1,A\nw,1,D", "No column of the key has the items' names"),
        ("Q1: 10=1, 10=2", "two different points"),
        ("Q1: A\nQ1: B", "two lines for “Q1”"),
        ("Q1,Q2,Q 3,Q10\nA,C,A,D\nB,B,B,B", "there should be one row"),
    ],
)
def test_a_key_that_could_be_misread_is_refused(text, message):
    with pytest.raises(dw.ReadError, match=message):
        parse_key(text, ITEMS)


@pytest.mark.parametrize(
    ("items", "text"),
    [
        (["Q2", "Q10", "Q1"], "Item,Key\n1,3\n2,1\n10,2"),
        (["sums", "angles", "areas"], "1. 1\n2. 2\n3. 3"),
        (["2", "10", "1"], "1,3\n2,1\n10,2"),
        (["1", "2", "3"], "1 2 3"),
        (["1", "2", "3"], "1,2,3"),
        (["1", "2", "3"], "1\n2\n3"),
    ],
)
def test_a_numbered_line_goes_to_the_item_with_its_number(items, text):
    assert parse_key(text, items).key == dict(zip(items, "123", strict=True))


LINES = ["{name}: {answer}", "{name} {answer}", "{name},{cell}", "{name};{answer};", "{name}\t{answer}", "{answer}"]
LINES += ["{number}. {answer}", "{number},{cell}", "{number} {answer}", "{name},1,{cell}", "{cell},{name}"]


@pytest.mark.parametrize("name", ["Q{}", "{}", "Item {}", "q.{}", "Part A, {}"])
@pytest.mark.parametrize("options", ["ABCD", "1234", ["A", "B,C", "BD"], ["1", "2,3", "12"], ["New York", "Rome"]])
def test_no_layout_is_misread_in_silence(name, options):
    """Each is read rightly, refused, or gives answers that nobody can have given, which the analysis refuses."""
    rng, right = np.random.default_rng(0), 0
    for size, form, title in product([2, 3, 4, 12], LINES, ["", "Exam\n"]):
        key = {name.format(number + 1): str(rng.choice(list(options))) for number in range(size)}
        lines = (
            form.format(name=item, number=number, answer=answer, cell=f'"{answer}"' if "," in answer else answer)
            for number, (item, answer) in enumerate(key.items(), start=1)
        )
        text = title + "\n".join(lines)
        with suppress(dw.ReadError):
            found = parse_key(text, list(key)).key
            right += found == key
            assert found == key or not set(map(str, found.values())) <= set(options), text
    assert right >= 20


def test_key_files(tmp_path):
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (file := tmp_path / "key.csv").write_text(f"Lösungen\n{key_as_text(KEY)}", encoding=encoding)
        assert dw.read_key(file, ITEMS) == KEY
    with pytest.warns(UserWarning, match="answers for “Q 3” and “Q10”. Those are not among the items"):
        assert dw.read_key(file, ITEMS[:2]) == {"Q1": "A", "Q2": "C"}
    for name, content in {"empty.csv": b"", "key.pdf": b"A", "key.xlsx": b"A", "key.txt": b" "}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(dw.ReadError, match=name):
            dw.read_key(tmp_path / name, ITEMS)


@pytest.mark.parametrize("items", [["Q1", "Q2"], ["Q1", "Q2", "Q3"]])
@pytest.mark.parametrize(
    "text",
    ["item,key", "key", "item_id;answer;points", "Question\tCorrect", "Q1,Q2", "id,Q1,Q2,Q3", "Form 2\nitem,key\n,"],
)
def test_a_key_with_only_its_header_says_so(text, items):
    with pytest.raises(dw.ReadError, match="a header row, but no answers"):
        parse_key(text, items)


def test_one_line_of_answers_is_not_taken_for_a_header():
    assert parse_key("wrong,correct", ["Q1", "Q2"]).key == {"Q1": "wrong", "Q2": "correct"}
    assert parse_key("key,true,false", ["Q1", "Q2"]).key == {"Q1": "true", "Q2": "false"}
