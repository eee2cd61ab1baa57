"""FLIR's radiometric JPEGs, which hold temperatures and often a photo behind the false colours."""

import io

import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Photo
from edge.recordings.formats.photos import one_large_picture, reduced
from edge.recordings.formats.units import Numbers


def unpack(data: bytes, long_side: int) -> tuple[Numbers, Photo | None]:
    """The temperatures in °C, and the photo."""
    import flyr

    try:
        with one_large_picture, np.errstate(all="ignore"):
            thermogram = flyr.unpack(io.BytesIO(data))
            celsius, rgb = thermogram.celsius, thermogram.optical
    except Exception as error:  # flyr raises whatever its parsing runs into
        raise InputError("its FLIR temperature data is damaged, or of an unknown kind") from error
    if rgb is None or rgb.ndim != 3:
        return celsius, None
    pixels = np.ascontiguousarray(reduced(rgb, long_side)[..., 2::-1])
    return celsius, Photo(pixels, (rgb.shape[1], rgb.shape[0]))
