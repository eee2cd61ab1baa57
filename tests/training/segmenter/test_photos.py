import numpy as np
import pytest
from PIL import Image

from edge.core.errors import InputError
from training.segmenter.photos import labelled_photos

LEAF = np.zeros((240, 320), bool)
LEAF[40:120, 80:200] = True


@pytest.fixture
def folder(tmp_path):
    for name in "images", "masks":
        (tmp_path / name).mkdir()
    Image.new("RGB", (320, 240), "green").save(tmp_path / "images/a.JPG")
    return tmp_path


def palette():
    picture = Image.fromarray(LEAF.astype(np.uint8))
    picture.putpalette([0, 0, 0, 128, 0, 0])
    return picture


def painted_layer():
    return Image.fromarray(np.dstack([np.full((240, 320, 3), 255), LEAF * 255]).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("a.png", Image.fromarray(LEAF)),
        ("a.png", Image.fromarray(LEAF.astype(np.uint8))),
        ("a.tif", Image.fromarray(LEAF * np.uint8(255))),
        ("a.jpg", Image.fromarray(LEAF * np.uint8(255))),
        ("a.png", Image.fromarray(LEAF * np.where(np.arange(320) < 99, 3, 40).astype(np.uint8))),
        ("a.png", palette()),
        ("a.png", painted_layer()),
    ],
)
def test_masks_as_tools_save_them(folder, name, picture):
    picture.save(folder / "masks" / name)
    for litter in "._a.JPG", "Thumbs.db":
        (folder / "images" / litter).write_text("litter")
    [(stem, photo)] = labelled_photos(folder)
    assert stem == "a"
    assert np.array_equal(photo[..., 3] > 127, LEAF)


def test_a_large_photo_and_its_mask_shrink_together(folder):
    Image.new("RGB", (3200, 2400)).save(folder / "images/a.JPG")
    Image.fromarray(LEAF.repeat(10, 0).repeat(10, 1)).save(folder / "masks/a.png")
    [(_, photo)] = labelled_photos(folder)
    expected = np.zeros((352, 448), bool)  # the segmenter's largest picture
    expected[59:176, 112:280] = True
    assert np.array_equal(photo[..., 3] > 127, expected)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "masks/a.png").unlink(), "have no mask"),
        (lambda f: (f / "masks").rename(f / "labels"), "must hold images/ and masks/"),
        (lambda f: (f / "images/a.JPG").unlink(), "holds no photo"),
        (lambda f: (f / "images/a.JPG").write_text("text"), r"a\.JPG cannot be used"),
        (lambda f: Image.fromarray(LEAF.T).save(f / "masks/a.png"), "is 240 x 320"),
        (lambda f: Image.fromarray(LEAF).save(f / "masks/a.tif"), "same name"),
    ],
)
def test_a_bad_folder_is_explained(folder, spoil, message):
    Image.fromarray(LEAF).save(folder / "masks/a.png")
    spoil(folder)
    with pytest.raises(InputError, match=message):
        list(labelled_photos(folder))
