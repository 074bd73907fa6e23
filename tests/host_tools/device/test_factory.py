"""The factory's sheets. tests/firmware/emulation runs the whole test on the real image."""

import pytest

from wakelamp.device.factory import records
from wakelamp.errors import InputError
from wakelamp.support import tables


def test_names_go_out_in_order_and_one_on_a_unit_that_failed_is_free(folder):
    results, sheet = folder / "factory.csv", folder / "names.csv"
    sheet.write_text("Orders\n\nName;note\nOscar;\n;gift\nOscar;\nZoë;\n", encoding="cp1252")
    given = []
    for unit, result in ("A", "pass"), ("B", "fail"), ("C", "pass"), ("D", "pass"), ("A", "pass"):
        if len(given) == 4:
            with pytest.raises(InputError, match="has no name left"):
                records.next_name(sheet, records.read(results))
            records.append(results, {"serial_number": unit, "result": "fail", "name": "Oscar"})
        given.append(records.next_name(sheet, records.read(results)).text("name"))
        records.append(results, {"serial_number": unit, "result": result, "name": given[-1]})
    assert given == ["Oscar", "Oscar", "Oscar", "Zoë", "Oscar"]


def test_results_that_a_spreadsheet_has_saved_keep_their_columns_and_text_stays_text(folder):
    path = folder / "factory.csv"
    path.write_text("Serial number;Result;Sold to\n0012E4;PASS;Anna, London\n")
    records.append(path, {"serial_number": "B", "result": "fail", "name": "=1+1"})
    first, second = tables.read(path, ["sold_to"]).rows
    assert (first.text("serial_number"), first.text("sold_to")) == ("0012E4", "Anna, London")
    assert (second.text("name"), second.text("format")) == ("=1+1", "1")
    assert "'=1+1" in path.read_text()


@pytest.mark.parametrize(
    ("results", "names", "cause"),
    [
        ("my notes", "name\nOscar", "has no row with the headings"),
        ("Week 3\nserial_number,result\n", "name\nOscar", "which would be lost"),
        ("serial_number,result,format\nA,pass,2", "name\nOscar", "has format 2"),
        ("serial_number,result\nA,ok", "name\nOscar", "Write pass or fail"),
        ("", "name\nAl", "names.csv, row 2: "),
        ("", "owner\nOscar", "headings name"),
    ],
)
def test_a_bad_sheet_is_refused_before_the_unit_is_touched(
    wakelamp, folder, computer, results, names, cause
):
    board = computer.plug_in("lamp")
    (folder / "factory.csv").write_text(results)
    (folder / "names.csv").write_text(names)
    assert cause in wakelamp("factory", "--names", "names.csv").refusal
    assert (board.touches, (folder / "factory.csv").read_text()) == (0, results)
