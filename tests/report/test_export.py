import contextlib
import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.recordings.events import Event, Events
from edge.report.export import write_csv
from edge.store import history
from edge.store.database import DATABASE_NAME
from tests.commands import run
from tests.report.stored import stored_bench

DAY = date(2026, 9, 20)


def exported(db, events=None):
    stream = io.StringIO()
    write_csv(db, stream, events)
    return list(csv.DictReader(io.StringIO(stream.getvalue())))


def events(folder, rows, header="date,plant,water_ml,weight_g,note"):
    (folder / "events.csv").write_text(f"{header}\n{rows}\n")
    return folder / "events.csv"


def test_one_row_for_each_plant_on_each_day(tmp_path):
    db = stored_bench(missed=["B02"])
    rows = exported(db, events(tmp_path, "2026-08-31,A01,,900,potted\n2026-09-09,all,250,,"))
    assert len(rows) == 12 * 9 + 1
    assert (rows[0]["day_number"], rows[0]["weight_g"], rows[0]["stress"]) == ("0", "900.0", "")
    today = {row["plant"]: row for row in rows if row["date"] == "2026-09-09"}
    assert (today["B02"]["stress"], today["B02"]["stressed"]) == ("unknown", "")
    state = history.latest_states(db)[-1]
    row = today[state.plant]
    assert (row["stress"], row["water_ml"]) == (state.stress, "250.0")
    assert float(row["canopy_c"]) == pytest.approx(state.canopy_c, abs=0.005)
    assert float(row["cover_percent"]) == pytest.approx(100 * state.cover, abs=0.001)


def test_no_cell_can_run_as_a_formula(tmp_path):
    db = stored_bench(days=2, names={"B01": "=1+1", "B02": "\t@x", "B03": "a;-1", "C01": 'b,"c'})
    rows = exported(db, events(tmp_path, "2026-09-01,,,,+fed"))
    assert {"'=1+1", "' @x", "a;'-1", 'b,"c'} <= {row["plant"] for row in rows}
    assert rows[0]["note"] == "'+fed"
    assert min(float(row["minus_contour_c"]) for row in rows) < 0  # numbers keep their sign


def test_events_add_up_for_the_bench_a_group_and_a_plant(tmp_path):
    rows = "2026-09-20 18:00,A,,950,late\n2026-09-20 07:00,A,50,900,early\n"
    log = Events(events(tmp_path, rows + "20/09/2026,,100,,\n2026-09-20,basil,25,,"))
    assert log.on(Plant(id="A", group="basil"), DAY) == Event(175, 950, "early; late")
    assert log.on(Plant(id="B"), DAY) == Event(100)


@pytest.mark.parametrize(
    "cell", ["1250.5", "1250,5", "1,250.5", "1.250,5", "1 250,5 g", "1.2505kg", "1.2505E+03"]
)
def test_amounts_as_people_type_them(tmp_path, cell):
    log = Events(events(tmp_path, f"2026-09-20;A;{cell}", "Date;Plant;Weight (g)"))
    assert log.on(Plant(id="A"), DAY).weight_g == 1250.5


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ('2026-09-20,A,"1,250",,', "two ways"),
        ("2026-09-20,A,a cup,,", "plain number"),
        ("2026-09-20,A,-5,,", "plain number"),
        (",A,5,,", "date is empty"),
        ("03/04/2026,A,5,,", "year first"),
    ],
)
def test_doubtful_events_name_their_line(tmp_path, row, why):
    with pytest.raises(InputError, match=f"line 2: .*{why}"):
        Events(events(tmp_path, row))


def test_the_commands(tmp_path):
    (tmp_path / "rig.yaml").write_text(f"rig: bench-1\nstate_dir: {tmp_path}\n")
    config = ("--config", "rig.yaml")
    assert "nothing is stored" in run("edge-rig", "export", *config, cwd=tmp_path, code=2).stderr
    stored_bench(plants=4, days=2, path=tmp_path / DATABASE_NAME).close()
    printed = run("edge-rig", "export", *config, cwd=tmp_path).stdout
    run("edge-rig", "export", "history.csv", *config, cwd=tmp_path)
    assert (tmp_path / "history.csv").read_text() == "\ufeff" + printed
    assert len(printed.splitlines()) == 1 + 8
    run("edge-rig", "report", "bench.html", *config, cwd=tmp_path)
    assert "<title>bench-1: " in (tmp_path / "bench.html").read_text()


@given(st.text('A1,;."e-kgl \n/', max_size=30))
def test_any_text_gives_events_or_a_message(tmp_path_factory, text):
    with contextlib.suppress(InputError):
        logged = Events(events(tmp_path_factory.getbasetemp(), f"{DAY},A,{text}"))
        assert (logged.on(Plant(id="A"), DAY).water_ml or 0) >= 0
