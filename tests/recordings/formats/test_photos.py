import contextlib
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.recordings.formats.photos import MAX_FILE_MB, decode_photo, read_photo
from edge.recordings.load import load_shot
from edge.recordings.scan import scan
from tests.recordings.samples import picture, put, saved

# How a camera held each way stores an upright scene.
STORED = {
    1: None, 2: Image.FLIP_LEFT_RIGHT, 3: Image.ROTATE_180, 4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE, 6: Image.ROTATE_90, 7: Image.TRANSVERSE, 8: Image.ROTATE_270,
}  # fmt: skip


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright(form, orientation):
    turn = STORED[orientation]
    stored = picture() if turn is None else picture().transpose(turn)
    photo = decode_photo(saved(stored, form, orientation=orientation), 32)
    assert (photo.full_size, photo.pixels.shape) == ((64, 48), (24, 32, 3))
    assert photo.pixels[4, 4, 2] > 200 > photo.pixels[20, 28, 2]


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
@pytest.mark.parametrize(("long_side", "height"), [(80, 81), (81, 161), (300, 321), (999, 641)])
def test_the_cheapest_reduction_that_is_large_enough(form, long_side, height):
    assert decode_photo(saved(picture(100, 641), form), long_side).pixels.shape[0] == height


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
@pytest.mark.parametrize(("long_side", "width"), [(100, 188), (1400, 1500), (1700, 1700)])
def test_a_picture_is_never_much_larger_than_was_asked(form, long_side, width):
    photo = decode_photo(saved(picture(3000, 60), form), long_side)
    assert (photo.pixels.shape[1], photo.full_size) == (width, (3000, 60))


def test_a_colour_that_is_marked_transparent_becomes_black():
    keyed = saved(Image.new("RGB", (64, 48), (0, 255, 0)), "PNG", transparency=(0, 255, 0))
    assert not decode_photo(keyed, 64).pixels.any()


@pytest.mark.parametrize(
    ("mode", "form"), [("L", "JPEG"), ("CMYK", "JPEG"), ("P", "PNG"), ("LA", "PNG"), ("RGB", "BMP")]
)
def test_other_colour_modes(mode, form):
    original = picture().convert(mode)
    expected = np.asarray(original.convert("RGB"))[40, 56, ::-1]
    assert decode_photo(saved(original, form), 64).pixels[40, 56] == pytest.approx(expected, abs=6)


def test_what_is_transparent_becomes_black():
    cut_out = picture().convert("RGBA")
    cut_out.paste((0, 255, 0, 0), (32, 0, 64, 48))
    pixels = decode_photo(saved(cut_out, "PNG"), 64).pixels
    assert not pixels[:, 32:].any() and pixels[:, :32].all()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("kept", [0.2, 0.97])
def test_a_truncated_file_is_noticed(form, kept):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (96, 96, 3), np.uint8))
    data = saved(noise, form)
    with pytest.raises(InputError, match="cut short"):
        decode_photo(data[: int(len(data) * kept)], 64)


def test_a_thumbnail_does_not_hide_a_truncation_and_a_trailer_is_none():
    data = saved(picture(640, 480), comment=saved(picture()), progressive=True)
    assert decode_photo(data + b"the video of a motion photo", 64).full_size == (640, 480)
    with pytest.raises(InputError, match="cut short"):
        decode_photo(data[:-200], 64)


def test_oversized_files_are_refused_from_the_header(tmp_path):
    jpeg = saved(picture()).replace(struct.pack(">HH", 48, 64), struct.pack(">HH", 60000, 60000))
    png = bytearray(saved(picture(), "PNG"))
    png[16:24] = struct.pack(">II", 10000, 10000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    for data in (jpeg, bytes(png)):
        with pytest.raises(InputError, match="limit"):
            decode_photo(data, 64)
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate((MAX_FILE_MB + 1) * 10**6)
    with pytest.raises(InputError, match="limit"):
        read_photo(tmp_path / "huge.jpg", 64)


def test_a_header_full_of_junk_is_given_up_on():
    data = saved(picture())
    assert decode_photo(data[:20] + bytes(100) + data[20:], 64).full_size == (64, 48)
    with pytest.raises(InputError, match="damaged"):
        decode_photo(data[:20] + bytes(1_000_000) + data[20:], 64)


def test_a_bad_file_costs_only_its_own_frame(tmp_path):
    put(tmp_path, *(f"2026-09-20/{p}_073000_{k}" for p in "AB" for k in ("rgb.jpg", "thermal.png")))
    first, second = scan(tmp_path, Scene()).shots
    first.photo.write_bytes(first.photo.read_bytes()[:-30])
    second.thermal.unlink()
    a, b = (load_shot(shot, Scene(), 64) for shot in (first, second))
    assert a.thermal and not a.photo and "cut short" in a.photo_problem
    assert b.photo and not b.thermal and "cannot be read" in b.thermal_problem


@given(
    st.sampled_from(["JPEG", "PNG", "TIFF"]), st.integers(0, 700), st.binary(min_size=1, max_size=6)
)
def test_damage_gives_a_photo_or_a_message(form, at, junk):
    data = saved(picture(), form)
    with contextlib.suppress(InputError):
        assert decode_photo(data[:at] + junk + data[at + len(junk) :], 64).pixels.shape[2] == 3
