import contextlib
import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.cli.rig.inspect import command as inspect
from edge.core.errors import InputError
from edge.recordings.formats.temperature_tables import parse_table
from edge.recordings.formats.temperatures import read_thermal
from edge.recordings.formats.units import parse_unit
from tests.recordings.samples import picture, png16, saved, scene_c, table

C = scene_c()
CENTI = np.rint(100 * C).astype(np.uint16)
KELVIN = CENTI + np.uint16(27315)
ROWS = table(C).splitlines()


def written(save, *arrays, **named):
    stream = io.BytesIO()
    save(stream, *arrays, **named)
    return stream.getvalue()


def read(tmp_path, name, content, unit=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_thermal(tmp_path / name, unit).thermal


FILES = {
    "centi.png": png16(CENTI),
    "kelvin.png": png16(KELVIN),
    "kelvin.tif": saved(Image.fromarray(KELVIN), "TIFF"),
    "big_endian.tif": saved(Image.frombytes("I;16B", (32, 24), CENTI.byteswap().tobytes()), "TIFF"),
    "float.tiff": saved(Image.fromarray(C.astype(np.float32)), "TIFF", compression="tiff_lzw"),
    "binary.pgm": b"P5\n# by a camera\n32 24\n%d\n" % CENTI.max() + CENTI.byteswap().tobytes(),
    "text.pgm": f"P2\n32 24\n{CENTI.max()}\n" + table(CENTI, " "),
    "little.raw": KELVIN.tobytes(),
    "big_32x24.bin": CENTI.byteswap().tobytes(),
    "degrees.npy": written(np.save, C[..., None]),
    "float_centi.npy": written(np.save, CENTI.astype(">f4")),
    "bundle.npz": written(np.savez_compressed, frame=C, mask=C > 24, time=[1.5]),
    "app_temps.txt": table(CENTI, " ").replace("\n", " \n"),
    "tabs.txt": table(C, "\t", ","),
    "spaces.txt": table(C, "  ", ","),
    "semicolons.csv": "sep=;\r\n" + table(C, ";", ",").replace("\n", ";\r\n"),
    "padded.csv": table(C, ", "),
    "quoted.csv": "".join(f'"{row}"\n' for row in table(C, '","', ",").splitlines()),
    "titled.csv": "\ufeffFile:,C:\\a.jpg\nEmissivity,0.95\n\nFrame 1," + "\n,".join(ROWS),
    "footer.csv": table(C) + "\nExported on 2026-09-20\n",
    "columns_named.csv": ",".join(f"V{n}" for n in range(32)) + "\n" + table(C),
    "numbered.csv": "," + table([range(32)]) + table(np.c_[np.arange(24), C]),
    "scientific.txt": written(np.savetxt, C),
    "fahrenheit.csv": "Unit: °F\n" + table(C * 1.8 + 32),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_to_the_same_degrees(tmp_path, name):
    thermal = read(tmp_path, name, FILES[name])
    assert thermal.celsius and thermal.values.dtype == np.float32
    np.testing.assert_allclose(thermal.values, C, atol=0.006)


def test_frost_and_whole_degrees(tmp_path):
    frost = scene_c(level=-5)
    np.testing.assert_allclose(
        read(tmp_path, "a.png", png16(100 * frost)).values, frost, atol=0.006
    )
    assert (read(tmp_path, "a.csv", table(np.rint(C))).values == np.rint(C)).all()
    assert read(tmp_path, "a_thermal.png", png16(np.rint(C))).values.max() < 0.3


@pytest.mark.parametrize(
    ("numbers", "unit"),
    [
        (C + 273.15, "kelvin"),
        (C * 1.8 + 32, "°F"),
        (np.rint(C + 273.15), "K"),
        (np.rint(C * 1.8 + 32), "fahrenheit"),
        (np.rint((C + 273.15) * 25), "0.04 K"),
        (np.rint((C + 273.15) * 64), "K/64"),
        (np.rint(C * 1000), "milli-celsius"),
        (np.rint(C * 40 + 7200), "C = x/40 - 180"),
        (1000 * np.sqrt(C + 100), "c=1e-6*x² \N{MINUS SIGN} 100"),
    ],
)
def test_other_units_must_be_named(tmp_path, numbers, unit):
    content = written(np.save, numbers)
    np.testing.assert_allclose(read(tmp_path, "a.npy", content, unit).values, C, atol=0.51)
    if unit != "milli-celsius":  # 25,900 is centi-kelvin too, for a frost
        with pytest.raises(InputError, match="--thermal-unit"):
            read(tmp_path, "a.npy", content)


def test_counts_are_never_degrees(tmp_path):
    thermal = read(tmp_path, "a.png", png16(CENTI), "counts")
    assert not thermal.celsius and (thermal.values == CENTI).all()


def test_a_wrong_unit_is_refused(tmp_path):
    with pytest.raises(InputError, match="far too cold"):
        read(tmp_path, "a.csv", table(C), "kelvin")


@pytest.mark.parametrize(
    "text", ["", "furlongs", "0K", "K/0", "C = 5", "C = x +", "C = 2x3", "C = abs(x)", "C=1e999x"]
)
def test_bad_units(text):
    with pytest.raises(InputError, match="not a thermal unit"):
        parse_unit(text)


def test_a_few_dead_pixels_are_filled(tmp_path):
    holed = C.copy()
    holed[3, 5] = holed[0, 0] = holed[7, -1] = np.nan
    assert 21 < read(tmp_path, "a.csv", table(holed).replace("nan", "")).values[3, 5] < 28


BAD_FILES = {
    "short.csv": (table(C)[:-40], "line 24"),
    "very_short.csv": ("\n".join(ROWS[:-1]) + "\n" + ROWS[-1][:8], "line 24"),
    "word.csv": ("\n".join([*ROWS[:5], ROWS[5] + "x", *ROWS[6:]]), "line 6"),
    "two.csv": ("Frame 1," + "\n,".join(ROWS) + "\nFrame 2," + "\n,".join(ROWS), "one frame"),
    "commas.csv": ("\n".join(",".join(f"{v:.2f}".replace(".", ",") for v in r) for r in C), "';'"),
    "utf16.csv": (table(C).encode("utf-16"), "UTF-8"),
    "holes.npy": (written(np.save, np.where(C > 24, C, np.nan)), "no value"),
    "stack.npy": (written(np.save, [C, C]), "single frame"),
    "pickle.npy": (written(np.save, np.array([{}], object)), "not hold numbers"),
    "short.npy": (written(np.save, C)[:-9], "cut short"),
    "huge.npy": (written(np.save, C).replace(b"(24, 32), }    ", b"(9999, 9999), }"), "limit"),
    "two.npz": (written(np.savez, C, C), "2 thermal frames"),
    "short.png": (png16(CENTI)[:-20], "cut short"),
    "short.pgm": (FILES["text.pgm"][:-20], "cut short"),
    "odd.raw": (bytes(1234), "160x120"),
    "swapped.png": (png16(KELVIN.byteswap()), "--thermal-unit"),
    "colours.png": (saved(picture(), "PNG"), "false-colour"),
    "shades.png": (saved(picture().convert("L"), "PNG"), "8-bit"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_say_why(tmp_path, name):
    content, why = BAD_FILES[name]
    with pytest.raises(InputError, match=why):
        read(tmp_path, name, content)


@given(st.sampled_from(sorted(FILES)), st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_damage_gives_a_frame_or_a_message(tmp_path_factory, name, at, junk):
    data = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    with contextlib.suppress(InputError):
        damaged = data[:at] + junk + data[at + len(junk) :]
        assert np.isfinite(read(tmp_path_factory.getbasetemp(), name, damaged).values).all()


CELLS = st.sampled_from(["1", "2.5", "3,5", "-4", "1e9", "", "nan", "x", '"', " "])


@given(st.lists(st.lists(CELLS, min_size=4, max_size=6), max_size=8), st.sampled_from(",;\t "))
def test_any_text_gives_a_table_or_a_message(rows, separator):
    with contextlib.suppress(InputError):
        assert parse_table("\n".join(map(separator.join, rows)).encode())[0].ndim == 2


def test_inspect_reads_the_real_files_to_their_listed_values(shared_data):
    with (shared_data / "thermal-files.csv").open() as listing:
        for row in csv.DictReader(listing):
            path = shared_data / "thermal-files" / row.pop("file")
            unit = ["--thermal-unit", "0.04K"] * (path.name == "kelvin_x25.tiff")
            facts = json.loads(CliRunner().invoke(inspect, [str(path), "--json", *unit]).output)
            listed = {name: float(value) for name, value in row.items()}
            assert {name: facts[name] for name in row} == pytest.approx(listed, abs=0.011)
            assert facts["kind"] == "thermal"
            assert bool(facts["photo_width"]) == path.name.startswith(("bok", "potted", "ax8"))


def test_inspect_a_photo_and_a_false_colour_picture(tmp_path):
    for name in ("leaf.jpg", "leaf_thermal.jpg"):
        (tmp_path / name).write_bytes(saved(picture(), orientation=6))
    shown = CliRunner().invoke(inspect, [str(tmp_path / "leaf.jpg")]).output.split()
    assert shown[:6] == ["kind", "photo", "width", "48", "height", "64"]
    refused = CliRunner().invoke(inspect, [str(tmp_path / "leaf_thermal.jpg")])
    assert isinstance(refused.exception, InputError)
