"""The factory's sheets. tests/firmware/emulation runs the whole test on the real image."""

import csv
import errno

import pytest

from wakelamp.device.factory import names, records
from wakelamp.errors import InputError
from wakelamp.support import tables


def test_names_go_out_in_order_and_one_on_a_unit_that_failed_is_free(folder):
    results, sheet = folder / "factory.csv", folder / "names.csv"
    sheet.write_text("Orders\n\nName;note\nOscar;\n;gift\nOscar;\nZoë;\n", encoding="cp1252")
    given = []
    for unit, result in ("A", "pass"), ("B", "fail"), ("C", "pass"), ("D", "pass"), ("A", "pass"):
        if len(given) == 4:
            with pytest.raises(InputError, match="has no name left"):
                names.next_name(sheet, records.read(results))
            records.append(results, {"serial_number": unit, "result": "fail", "name": "Oscar"})
        given.append(names.next_name(sheet, records.read(results)).text("name"))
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


def test_the_numbers_of_earlier_rows_stay_numbers(folder):
    path = folder / "factory.csv"
    path.write_text(
        "serial_number;result;noise_dbfs;speech_dbfs;offset;phone\nA;pass;-82,5;-30;-3;+4420\n"
    )
    for unit in "BC":
        records.append(path, {"serial_number": unit, "result": "fail", "noise_dbfs": -40.5})
    first, *others = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert [row["noise_dbfs"] for row in (first, *others)] == ["-82.5", "-40.5", "-40.5"]
    assert (first["speech_dbfs"], first["offset"], first["phone"]) == ("-30", "-3", "'+4420")


@pytest.mark.parametrize(
    "rows",
    [
        ",A,pass,MARY\N{NO-BREAK SPACE} JANE\n,B,pass,Oscar",
        ",,pass,Mary Jane\n,,pass,Oscar",
        (
            "2026-05-04T09:10:00+00:00,A,pass,Mary Jane\n"
            "2026-05-04T10:00:00+01:00,A,fail,Mary Jane\n"
            "2026-05-04T08:00:00+00:00,B,pass,Oscar"
        ),
    ],
    ids=["retyped", "no serial numbers", "sorted anew"],
)
def test_results_that_were_edited_give_no_name_twice(folder, rows):
    results, sheet = folder / "factory.csv", folder / "names.csv"
    sheet.write_text("name\nMary Jane\nOscar\nMatilda\n")
    results.write_text(f"time,serial_number,result,name\n{rows}\n", encoding="utf-8")
    assert names.next_name(sheet, records.read(results)).text("name") == "Matilda"


def test_a_result_that_cannot_be_written_is_told(folder, monkeypatch):
    def held_by_a_spreadsheet(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.setattr(tables, "write", held_by_a_spreadsheet)
    record = {"serial_number": "A1", "result": "fail", "name": "Oscar", "failed": "noise"}
    with pytest.raises(InputError, match=r"A1, fail, Oscar, noise.*test .* again.*Permission"):
        records.append(folder / "factory.csv", record)


@pytest.mark.parametrize("limit", ["45", "nan", "-120"])
def test_a_noise_limit_that_checks_nothing_or_fails_all_is_refused(wakelamp, computer, limit):
    board = computer.plug_in("lamp")
    assert "--max-noise" in wakelamp("factory", "--max-noise", limit, "--timeout", "1").refusal
    assert board.touches == 0


@pytest.mark.parametrize(
    ("results", "listed", "cause"),
    [
        ("my notes", "name\nOscar", "has no row with the headings"),
        ("Week 3\nserial_number,result\n", "name\nOscar", "which would be lost"),
        ("serial_number,result,format\nA,pass,2", "name\nOscar", "has format 2"),
        ("serial_number,result\nA,ok", "name\nOscar", "Write pass or fail"),
        ("serial_number,result\nA,pass", "name\nAl", "factory.csv, row 2: has no name"),
        ("", "name\nAl", "names.csv, row 2: "),
        ("", "owner\nOscar", "headings name"),
    ],
)
def test_a_bad_sheet_is_refused_before_the_unit_is_touched(
    wakelamp, folder, computer, results, listed, cause
):
    board = computer.plug_in("lamp")
    (folder / "factory.csv").write_text(results)
    (folder / "names.csv").write_text(listed)
    assert cause in wakelamp("factory", "--names", "names.csv").refusal
    assert (board.touches, (folder / "factory.csv").read_text()) == (0, results)
