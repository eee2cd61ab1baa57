"""Opening a picture with Pillow, which is imported only when a file needs it."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from edge.core.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

CUT_SHORT = "it is cut short or damaged"
PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
FORMATS = ("PNG", "TIFF", "BMP", "WEBP", "PPM")

# What Pillow warns of, such as odd metadata or a great size, is either harmless or refused here.
warnings.filterwarnings("ignore", module=r"PIL\.")


@contextlib.contextmanager
def opened(stream: BinaryIO) -> Iterator[Image]:
    """Only the header is read, until the pixels are asked for."""
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(stream, formats=FORMATS) as picture:
            yield picture
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError("it is not a picture in a format that can be read") from error
    except Image.DecompressionBombError as error:
        raise InputError("it has more pixels than the limit") from error
    except Exception as error:  # a damaged file raises nearly anything in a decoder
        raise InputError(CUT_SHORT) from error


def is_deep_grey(picture: Image) -> bool:
    """One channel of more than 8 bits: measurements rather than a photo."""
    return picture.mode[0] in "IF"
