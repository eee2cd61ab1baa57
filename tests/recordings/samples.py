"""Small files of every kind, made afresh."""

import io

import cv2
import numpy as np
from PIL import Image


def scene_c(width=32, height=24, level=24.0):
    """A cool disc on a warm slope."""
    y, x = np.mgrid[:height, :width]
    disc = np.hypot(x - width / 2, y - height / 2) < height / 4
    return np.round(level + 4 * x / width + 0.013 * y - 3 * disc, 2)


def picture(width=64, height=48):
    """Green, with a red top left corner."""
    rgb = np.full((height, width, 3), (40, 160, 60), np.uint8)
    rgb[: height // 2, : width // 2] = (220, 20, 20)
    return Image.fromarray(rgb)


def saved(image, form="JPEG", taken=None, orientation=None, **options):
    exif = Image.Exif()
    if taken:
        exif[0x8769] = {0x9003: taken}
    if orientation:
        exif[0x0112] = orientation
    stream = io.BytesIO()
    image.save(stream, form, **options, **({"exif": exif.tobytes()} if len(exif) else {}))
    return stream.getvalue()


def png16(numbers):
    return cv2.imencode(".png", np.rint(numbers).astype(np.int32).astype(np.uint16))[1].tobytes()


def table(numbers, separator=",", point="."):
    rows = (separator.join(f"{value:g}".replace(".", point) for value in row) for row in numbers)
    return "\n".join(rows) + "\n"


def put(folder, *names, taken=None):
    """A JPEG is a photo; a PNG or a table is a thermal frame."""
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.lower().endswith(".jpg"):
            path.write_bytes(saved(picture(), taken=taken))
        elif name.endswith(".png"):
            path.write_bytes(png16(100 * scene_c()))
        else:
            path.write_text(table(scene_c()))
