import zipfile

import pytest
import xlsxwriter

from wakelamp.errors import InputError
from wakelamp.support import tables

SAVED = {
    "clean": "clip,end_s,text\na,1.5,Zoë\n".encode(),
    "Excel, German": "clip;end_s;text\r\na;1,5;Zoë\r\n;;\r\n".encode("cp1252"),
    "Excel, UTF-8": "sep=;\r\nClip;End (s);TEXT\r\na;1,5;Zoë\r\n".encode("utf-8-sig"),
    "Excel, Unicode text": "clip\tend_s\ttext\r\na\t1.5\tZoë\r\n".encode("utf-16"),
    "LibreOffice, French": '"clip","end_s","text"\n"a","1,5","Zoë"\n'.encode(),
    "Numbers": "Clip,,\n,,\nclip,end_s,text\n,,\na,1.5,Zoe\u0308\n".encode(),
    "with a row of units": "clip,end_s,text\n,(s),-\na,1.5,Zoë\n".encode(),
    "with totals": "clip,end_s,text\na,1.5,Zoë\nTotal,1.50,\n".encode(),
    "pasted from a chat": "```csv\r\nclip,end_s,text\r\na,1.5,Zoë\r\n```".encode(),
    "with units": "clip,end_s,text\na,\uff11.\uff15 s,Zoë\n".encode(),
    "typed": "clip, end s, text\ra, 1.5 , Zoë".encode(),
}
HOSTILE = ["=1+1", "+1", "-x", "@SUM(A1)", "'=1", "'plain", "{=1+1}", "<b>", 'a,"b";c', "007"]


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(folder, saved):
    (folder / "t.csv").write_bytes(SAVED[saved])
    [row] = tables.read(folder / "t.csv", ["clip"]).rows
    assert (row.text("clip"), row.number("end_s"), row.text("text")) == ("a", 1.5, "Zoë")


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
def test_text_comes_back_as_it_was_written(folder, name):
    tables.write(folder / name, ["Tag", "score"], [(text, -2.5) for text in HOSTILE])
    table = tables.read(folder / name, ["tag"])
    assert table.headings == {"tag": "Tag", "score": "score"}
    assert [row.text("tag") for row in table.rows] == HOSTILE
    assert {row.number("score") for row in table.rows} == {-2.5}


def test_no_text_becomes_a_formula(folder):
    for name in "t.csv", "t.xlsx":
        tables.write(folder / name, ["tag"], [[text] for text in HOSTILE])
    lines = (folder / "t.csv").read_text(encoding="utf-8").splitlines()
    assert not [line for line in lines if line[0] in "=+-@"]
    assert b"<f" not in zipfile.ZipFile(folder / "t.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("text", ["1234.5", "1234,5", "1.234,5", "1,234.5", "1 234,5", "1.2345E3"])
def test_a_number_may_be_spelt_as_any_country_does(text):
    assert tables.number(text) == 1234.5


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("t.csv", b"file,end_s\na,1\n", "no row with the headings clip, end_s"),
        ("t.csv", b"clip,end_s\na,1,5\n", "row 2: has more cells"),
        ("t.csv", b"clip,end_s\n\na,nan\n", 'row 3: end_s is "nan"'),
        ("t.csv", b"clip,end_s,End S\n", "two columns"),
        ("t.csv", b"PK\3\4\0\0", "is not text"),
        ("t.xlsx", b"clip,end_s\n", "is not a workbook"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(folder, name, contents, cause):
    (folder / name).write_bytes(contents)
    with pytest.raises(InputError, match=cause):
        [row.number("end_s") for row in tables.read(folder / name, ["clip", "end_s"]).rows]


@pytest.mark.parametrize("name", ["x.csv", "x.xlsx"])
def test_a_name_that_is_not_utf_8_is_written_with_escapes(folder, name):
    tables.write(folder / name, ["source"], [["caf\udce9.wav"]])
    [row] = tables.read(folder / name, ["source"]).rows
    assert row.text("source") == r"caf\udce9.wav"


def workbook(path, **tabs):
    with xlsxwriter.Workbook(path) as book:
        for name, cells in tabs.items():
            sheet = book.add_worksheet(name)
            for place, text in cells.items():
                sheet.write(place, text)
    return path


@pytest.mark.parametrize(("column", "row"), [("CV", 30000), ("XFD", 200)])
def test_a_stray_cell_far_from_the_table_is_refused_before_it_is_loaded(
    folder, monkeypatch, column, row
):
    path = workbook(folder / "t.xlsx", a={"A1": "clip", "A2": "x", f"{column}{row}": "oops"})
    monkeypatch.delattr("python_calamine.load_workbook")
    with pytest.raises(InputError, match=f"row {row} and column {column}"):
        tables.read(path, ["clip"])


def test_a_table_on_a_second_tab_is_not_passed_over(folder):
    path = workbook(folder / "t.xlsx", a={"A1": "clip", "A2": "x"}, b={"A1": "clip", "A2": "y"})
    with pytest.raises(InputError, match='tabs "a" and "b" both have the table'):
        tables.read(path, ["clip"])


@pytest.mark.parametrize("row", ["total,0.7,", "total,1.5,Zoë", ",ms,"])
def test_a_row_that_only_looks_like_totals_or_units_is_kept(tmp_path, row):
    for rows in [row, "a,1.5,"], ["a,1.5,", row]:
        (path := tmp_path / "t.csv").write_text("\n".join(["clip,end_s,text", *rows]), "utf-8")
        assert len(tables.read(path, ["clip"]).rows) == 2
