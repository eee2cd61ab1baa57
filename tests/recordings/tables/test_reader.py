import contextlib
import csv
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.config.scene import Plant, Scene
from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.recordings import spreadsheet
from edge.recordings.scan import scan
from edge.recordings.tables import reader
from edge.recordings.tables.plants import join_spellings
from edge.recordings.tables.reader import opened_tables

NOON = datetime(2026, 9, 20, 12)


def table(folder, text):
    (folder / "table.csv").write_text(text, "utf-8")
    return folder / "table.csv"


def looks(folder, text):
    with opened_tables([table(folder, text)]) as tables:
        (path,) = tables.sheets
        return [seen for day in sorted(tables.days) for seen in tables.looks(path, day)]


def test_a_row_is_one_look(tmp_path):
    text = (
        "Trial 4\n\nPlant,Date,Time,Treatment,Canopy (°C),canopy_minus_air_c,air_c,"
        "humidity_percent,area,height,width,solidity,hue\n"
        "A 1/x,2026-09-21,9:30 PM,dry,21.5,,23,40,1402,22.5,4e1,1.08,86\n"
        "NA,2026-09-20,,,NA,-0.5,23,,0,,,,\n"
        "B,2026-09-20,,dry,,NaN,,,,,,,\n"
    )
    assert looks(tmp_path, text) == [
        Observation(plant="NA", taken=NOON, canopy_minus_air_c=-0.5, air_c=23),
        Observation(
            plant="A 1/x", taken=datetime(2026, 9, 21, 21, 30), treatment="dry", canopy_c=21.5,
            air_c=23, humidity_percent=40, area=1402, height=22.5, width=40, solidity=1.08, hue=86,
        ),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("rows", "areas"),
    [
        ("A;20.09.2026;1,5;", [1.5]),
        ("A;20.09.2026;66,378;", [66.378]),
        ("A;20.09.2026;66.378;21,5\nB;20.09.2026;950;21", [66378, 950]),
        ("A;20.09.2026;66.378;21.5", [66.378]),
        ("A;20.09.2026;1.250,5;\nB;20.09.2026;1 250;", [1250.5, 1250]),
        ('A,2026-09-20,"66,378",21.5', [66378]),
        ('A,2026-09-20,"66,378",\nB,2026-09-20,"1,5",', [66.378, 1.5]),
        ('A,2026-09-20,"1,234,567.5",', [1234567.5]),
    ],
)
def test_the_file_shows_what_its_commas_and_points_mean(tmp_path, rows, areas):
    header = rows[1].join(("plant", "date", "area", "canopy_c"))
    assert [seen.area for seen in looks(tmp_path, f"{header}\n{rows}")] == areas


def test_names_that_look_alike_are_one_plant(tmp_path):
    names = "Dé 1", "De\u0301\N{NO-BREAK SPACE}1", " Dé 1 "
    text = "plant,date,area\n" + "".join(f"{name},2026-09-20,1\n" for name in names)
    assert [seen.plant for seen in looks(tmp_path, text)] == ["Dé 1"] * 3


def test_a_later_block_shows_that_the_day_comes_first(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "_BLOCK_CELLS", 1)
    found = looks(tmp_path, "plant,date,area\nA,03/09/2026 07:15,1\nA,20/09/2026 00:00,2")
    assert [seen.taken for seen in found] == [datetime(2026, 9, 3, 7, 15), NOON]


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("B,2026-09-20,,,,75.2,,", "canopy_c is 75.2.*°F"),
        ("B,2026-09-20,,,,295.4,,", "kelvin"),
        ("B,2026-09-20,,,,inf,,", "canopy_c is inf"),
        ("B,2026-09-20,,,,warm,,", "write a number"),
        ("B,2026-09-20,,,,,140,", "humidity_percent is 140"),
        ("B,2026-09-20,,,,,,-3", "not negative"),
        ('B,2026-09-20,,,,,,"1,250"', "two ways"),
        ("B,2026-09-20,,,,21,5,40,7", "more cells"),
        ("B,03/04/2026,,,,21,,", "more than one way"),
        ("B,2026-02-30,,,,21,,", "not a date"),
        ("B,,,,,21,,", "date is empty"),
        (",2026-09-20,,,,21,,", "plant is empty"),
        ("B,2026-09-20,25:00,,,21,,", "not a time"),
        ("B,2026-09-20,,,maybe,21,,", "true or false"),
        ("A,2026-09-21,,,false,21,,", "true in table.csv, line 2"),
        ("A,2026-09-21,,mint,,21,,", "'basil' in table.csv, line 2"),
        ('"B,2026-09-20,,,,21,,\nC,2026-09-20,,,,21,,', "never closed"),
    ],
)
def test_a_bad_row_gets_its_line(tmp_path, row, why):
    header = "plant,date,time,group,reference,canopy_c,humidity_percent,area"
    with pytest.raises(InputError, match=f"table.csv, line 4: .*{why}"):
        looks(tmp_path, f"{header}\nA,2026-09-20,,basil,true,21,,\n\n{row}\n")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("id,date,canopy_c\nA,2026-09-20,21", "no column 'plant'"),
        ("plant,day,canopy_c\nA,3,21", "no column 'date'"),
        ("plant,date,leaf\nA,2026-09-20,21", "no column holds a measurement"),
        ("plant,date,area,Area\nA,2026-09-20,1,2", "two columns mean 'area'"),
        ("plant,date,area\n", "no rows"),
    ],
)
def test_a_bad_header_is_named(tmp_path, text, why):
    with pytest.raises(InputError, match=why):
        looks(tmp_path, text)


def test_limits(tmp_path, monkeypatch):
    text = "plant,date,area\n" + "".join(f"P{n},2026-09-20,1\n" for n in range(5001))
    with pytest.raises(InputError, match=r"line 5002: .*5,000 plants"):
        looks(tmp_path, text)
    monkeypatch.setattr(reader, "MAX_ROWS", 5000)
    with pytest.raises(InputError, match="over 5,000 rows"):
        looks(tmp_path, text)


def test_plants_and_unused_columns(tmp_path):
    text = (
        "plant,date,group,reference,area,flags,cwsi\nA,2026-09-20,,,1,x,2\nA,2026-09-21,Basil,1,,,\n"
        "B,2026-09-20,basil,,1,,\nC,2026-09-20,AA,yes,1,,\nD,2026-09-20,aa,no,1,,\n"
    )
    with opened_tables([table(tmp_path, text)]) as tables:
        assert tables.notes == ["Columns of table.csv not used: flags, cwsi"]
        assert tables.days == {date(2026, 9, 20), date(2026, 9, 21)}
        plants = tables.plants.over({})
    assert join_spellings(plants, {"D"}) == ["The group 'basil' is taken to be 'Basil'."]
    assert plants == {
        "A": Plant(id="A", group="Basil", reference=True),
        "B": Plant(id="B", group="Basil"),
        "C": Plant(id="C", group="AA", reference=True),
        "D": Plant(id="D", group="aa"),
    }


def test_a_group_that_one_plant_spells_in_two_cases_is_one_group(tmp_path):
    text = (
        "plant,date,group,reference,area\nA,2026-09-20,BASIL,yes,1\nA,2026-09-21,basil,yes,1\n"
        "B,2026-09-20,basil,yes,1\nC,2026-09-20,basil,no,1\n"
    )
    with opened_tables([table(tmp_path, text)]) as tables:
        assert {plant.group for plant in tables.plants.over({}).values()} == {"basil"}


def test_a_table_is_told_from_a_thermal_frame(tmp_path):
    frame = tmp_path / "A_2026-09-20.csv"
    frame.write_text("Date,2026-09-20,Plant,A,Width,5\nwidth,height\n" + "21,22,23,22,21\n" * 9)
    numbers = "plant,date,area,height,width,hue\n" + "1,20260920,3,4,5,6\n" * 9
    (tmp_path / "thermal_2026-09-20.csv").write_text(numbers)
    with opened_tables([frame]) as tables:
        assert not tables.paths
    recording = scan(tmp_path, Scene())
    assert [shot.thermal for shot in recording.shots] == [frame]
    assert "name it on the command line" in recording.skipped[0].reason


def test_the_real_trials_load_with_their_glitches(shared_data):
    for path in (shared_data / "trials").glob("*.csv"):
        with path.open() as file, opened_tables([path]) as tables:
            rows = list(csv.DictReader(file))
            found = [seen for day in tables.days for seen in tables.looks(path.resolve(), day)]
        for name in ("area", "canopy_c", "solidity"):
            expected = sorted(float(row[name]) for row in rows if row.get(name))
            assert sorted(filter(None, (getattr(seen, name) for seen in found))) == expected


@settings(derandomize=True)
@given(st.text('A1902,;.:"e-/ \n#\0', max_size=40), st.sampled_from(["", "A,2026-09-20,"]))
def test_any_text_gives_looks_or_a_message(tmp_path_factory, text, start):
    with contextlib.suppress(InputError):
        header = "plant,date,area,canopy_c,time,other_looks\n"
        for seen in looks(tmp_path_factory.getbasetemp(), header + start + text):
            assert seen.plant and 0 < (seen.area or 1) <= 1e15 and -30 <= (seen.canopy_c or 0) <= 60


@settings(derandomize=True)
@given(
    st.lists(st.floats(1e-9, 1e12), min_size=1, max_size=5), st.sampled_from([",.", ";,", "\t."])
)
def test_numbers_read_back_exactly(tmp_path_factory, areas, marks):
    separator, point = marks
    rows = [("plant", "date", "area"), *(("A", "2026-09-20", repr(area)) for area in areas)]
    text = "\n".join(separator.join(row).replace(".", point) for row in rows)
    assert [seen.area for seen in looks(tmp_path_factory.getbasetemp(), text)] == areas
