"""`check --fleet`: inventories as spreadsheets save them, and the answer in laptops."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import models
from support import cli, cli_json

CLEAN = "platform,driver,tiles,count\nlunar-lake,32.0.100.4512,6,1200\nmeteor-lake,1.13.0,,30\nlunar-lake,1.32.1,3,7\n"
MACHINES = {"lunar-lake@32.0.100.4512": 1200, "meteor-lake@1.13.0": 30, "lunar-lake@1.32.1 with 3 tiles": 7}


@pytest.fixture
def check(tmp_path, blob_file):
    blob = blob_file()

    def with_inventory(text, *more, file=blob, status=None, as_json=True):
        (tmp_path / "fleet.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return (cli_json if as_json else cli)("check", file, "--fleet", tmp_path / "fleet.csv", *more, status=status)

    return with_inventory


@pytest.fixture
def bundle(saved, tmp_path):
    def make(*flags):
        cli("compile", "-m", saved(models.dense()), "--virtual", "lunar-lake", "-o", tmp_path / "m.bundle", *flags)
        return tmp_path / "m.bundle"

    return make


def laptops_in(report):
    return {machine["name"]: machine["laptops"] for machine in report["fleet"]["machines"]}


def counts_in(fleet):
    return [fleet[key] for key in ("precompiled", "compiles", "not_judged", "fails")]


def test_the_answer_is_in_laptops_with_reasons_and_the_compile_that_helps_most(check, bundle):
    fleet = check(CLEAN, status=1)["models"][0]["fleet"]
    assert counts_in(fleet) == [1200, 0, 0, 37]
    assert [fleet["advice"][key] for key in ("platform", "tiles", "laptops")] == ["3720", 2, 30]
    printed = check(CLEAN, as_json=False).stdout
    assert "30 fail (meteor-lake@1.13.0): it needs platform 4000; found 3720." in printed
    assert "7 fail (lunar-lake@1.32.1 with 3 tiles): it needs 4 tiles; found 3 tiles." in printed

    fleet = check(CLEAN, file=bundle("--portable", "--platform", "3720,4000"), status=0)["models"][0]["fleet"]
    assert counts_in(fleet) == [1230, 7, 0, 0]
    assert "platform 4000 with NPU_TILES=3, would give 7 more" in fleet["advice"]["message"]


def test_following_the_advice_gains_what_it_says(check, blob_file, tmp_path):
    inventory = CLEAN + "lunar-lake,32.0.100.4778,2,20\nlunar-lake,1.32.1,1,5\n"
    advice = check(inventory)["models"][0]["fleet"]["advice"]
    assert (advice["platform"], advice["tiles"], advice["laptops"]) == ("4000", 1, 32)
    blob_file(name="more.blob", NPU_TILES=advice["tiles"])
    assert check(inventory, file=tmp_path)["fleet"]["precompiled"] == 1232


def test_a_driver_that_is_too_old_for_any_current_compiler_must_compile_itself(check, bundle):
    report = check("platform,driver\nmeteor-lake,1.2.0\n", file=bundle("--bundle", "--platform", "3720"), status=1)
    assert report["models"][0]["fleet"]["advice"]["on_machine"] == "meteor-lake@1.2.0"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("count", "Number of laptops").replace("tiles", "NPU tiles").replace("1200", "1200.000"),
        CLEAN.replace("count", "Count of Device").replace("1200\n", "1200\nlunar-lake Total,,,1200\n"),
        "sep=,\nLaptops, May 2026\n,,,\n" + CLEAN.replace("\n", "\n,,,\n") + "Total,,,1237\n",
        CLEAN.replace("1200", '"1,200"').replace("30", "30.0").replace(",6,", ", 6.00 ,"),
        CLEAN.replace(",", ";").replace("1200", "1.200").replace("lunar-lake", " Lunar Lake"),
        CLEAN.replace("1200", "1000") + CLEAN.splitlines()[0] + "\n4000,100.4512,,200",
        (
            "Owner,Count,Driver Version,PCI ID,Tiles\n"
            '"M\u00fcller, ""Jo""\nBerlin",1 200,32.0.100.4512,PCI\\VEN_8086&DEV_643E&SUBSYS_0,\n'
            "x,30,v1.13.0,0x7D1D\ny,7,1.32.1,8086:643e,3\nz,0,1.13.0,ad1d"
        ).encode("cp1252"),
    ],
)
def test_an_inventory_as_it_is_really_saved(check, text):
    assert laptops_in(check(text)) == MACHINES


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("Raptor Lake,1.13.0,,5", 'platform "Raptor Lake" is not known'),
        (",1.13.0,,5", "names no platform"),
        ("lunar-lake,,,5", "names no driver"),
        ("lunar-lake,Jan-13,,5", 'driver "Jan-13" is not known'),
        ("lunar-lake,31.0.100.1688,,5", "older than any"),
        ("meteor-lake,1.13.0,6,5", "No meteor-lake has 6 tiles"),
    ],
)
def test_a_laptop_that_we_do_not_know_never_passes(check, row, why):
    fleet = check(f"platform,driver,tiles,count\nlunar-lake,current,,9\n{row}", status=1)["fleet"]
    assert counts_in(fleet) == [9, 0, 5, 0]
    assert fleet["machines"][1]["why"].startswith("line 3: ")
    assert why in fleet["machines"][1]["why"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (CLEAN.replace("30", "many"), 'line 3: the count "many" is not a whole number'),
        (CLEAN.replace("30", "-30"), "line 3: the count"),
        (CLEAN.replace("30", "2.5"), "line 3: the count"),
        (CLEAN.replace("30", ""), "line 3: the count"),
        (CLEAN.replace("1200", "1,200"), "line 2: it has more cells than there are headings"),
        (CLEAN.replace(",", ";").replace("1200", "1,000"), 'line 2: the count "1,000" may be a number with decimals'),
        (CLEAN.replace("meteor", '"meteor'), "line 3: a quote is never closed"),
        (CLEAN.replace("tiles", "Platform"), "line 1: two columns"),
        (CLEAN.replace("driver", "version"), "no row has the headings"),
        (CLEAN.replace("count", "Anzahl"), 'the column "Anzahl" may be meant as that'),
        (CLEAN.splitlines()[0], "lists no laptop"),
        ("PK\3\4", "workbook"),
    ],
)
def test_an_inventory_that_is_ambiguous_is_refused_with_the_cause(check, text, why):
    assert why in check(text, status=2, as_json=False).stderr


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.text(',;"\r\n\t a\u00e9', max_size=6), st.sampled_from([4512, 4778]), st.integers(1, 99999))),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_pythons_csv_writes_is_counted_right(check, rows, delimiter, quoting):
    rows, text, expected = [*rows, ("", 4512, 1)], io.StringIO(), Counter()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerow(["note", "platform", "driver", "count"])
    for note, build, count in rows:
        writer.writerow([note, "4000", f"32.0.100.{build}", count])
        expected[f"lunar-lake@32.0.100.{build}"] += count
    assert laptops_in(check(text.getvalue())) == expected


def test_a_hundred_thousand_laptops_with_many_builds_need_one_trial(check, bundle, trace):
    file = bundle("--portable", "--platform", "3720")
    before = len(trace("compile"))
    rows = "".join(f"laptop-{row},643e,32.0.100.{4513 + row % 100}\n" for row in range(100_000))
    fleet = check("name,pci_id,driver\n" + rows, "--profile", "meteor-lake", file=file, status=0)["fleet"]
    assert (counts_in(fleet), len(fleet["machines"])) == ([1, 100_000, 0, 0], 101)
    assert len(trace("compile")) == before + 1
