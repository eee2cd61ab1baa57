"""FLIR's radiometric JPEGs, which hold temperatures and often a photo behind the false colours."""

import io

import numpy as np

from edge.errors import InputError
from edge.frames import Photo
from edge.recordings.units import Numbers


def unpack(data: bytes) -> tuple[Numbers, Photo | None]:
    """The temperatures in °C, and the photo."""
    import flyr

    try:
        with np.errstate(all="ignore"):
            thermogram = flyr.unpack(io.BytesIO(data))
            celsius, rgb = thermogram.celsius, thermogram.optical
    except Exception as error:  # flyr raises whatever its parsing runs into
        raise InputError("its FLIR temperature data is damaged, or of an unknown kind") from error
    if rgb is None or rgb.ndim != 3:
        return celsius, None
    return celsius, Photo(np.ascontiguousarray(rgb[..., 2::-1]), (rgb.shape[1], rgb.shape[0]))
