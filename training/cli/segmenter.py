"""edge-train segmenter"""

import os
from pathlib import Path

import click

from edge.core.errors import InputError
from edge.core.terminal import note
from training.cli_options import seed_option
from training.extra import load_tensorflow, need_train_extra

_HOLD_OUT_EVERY = 8


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    required=True,
    metavar="FILE",
    help="The .tflite file to write. Its float weights go beside it, as .npz.",
)
@click.option(
    "--match", default="*", metavar="GLOB", help="Use only the photos with such a file name."
)
@click.option(
    "--start",
    default="shipped",
    show_default=True,
    metavar="shipped|imagenet|FILE",
    help="The weights to begin with. FILE is an earlier or interrupted run's .npz.",
)
@click.option("--steps", type=click.IntRange(1, 10**6), default=1000, show_default=True)
@click.option(
    "--rate",
    type=click.FloatRange(0, 0.1, min_open=True),
    default=0.002,
    show_default=True,
    help="The highest learning rate.",
)
@click.option(
    "--photo-share",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="How much of the training is on the photos. The rest is on renders.",
)
@seed_option()
def command(
    folder: Path,
    out: Path,
    match: str,
    start: str,
    steps: int,
    rate: float,
    photo_share: float,
    seed: int,
) -> None:
    """Teach the segmenter your own plants and bench.

    FOLDER holds images/NAME.jpg and masks/NAME.png, with vegetation white on black. Every eighth
    photo is kept out of training, to compare the new segmenter with the shipped one.

    \b
    Example:
      edge-train segmenter my-masks --out segmenter.tflite
    """
    if out.suffix != ".tflite":
        raise InputError(f"--out must end in .tflite, which {out} does not")
    need_train_extra()
    from edge.vision.segment import vegetation
    from training.segmenter.photos import labelled_photos

    photos = [photo for _, photo in labelled_photos(folder, match)]
    if all(photo[..., 3].mean() > 127 for photo in photos):
        note("Every mask is mostly white. White must be the vegetation, not the background.")
    held_out = photos[::_HOLD_OUT_EVERY] if len(photos) >= _HOLD_OUT_EVERY else []
    if held_out:
        del photos[::_HOLD_OUT_EVERY]
    out.parent.mkdir(parents=True, exist_ok=True)

    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # it is off by default on AMD
    load_tensorflow()
    from training.segmenter.run import Plan, train
    from training.segmenter.scoring import mean_iou
    from training.segmenter.weights import SHIPPED_WEIGHTS

    weights = {"shipped": SHIPPED_WEIGHTS, "imagenet": None}.get(start, Path(start))
    before = mean_iou(vegetation, held_out) if held_out else None
    train(Plan(weights, steps, rate, photo_share, seed), photos, out)
    note(f"Wrote {out}. To use it, add `segmenter: {out.resolve()}` to the config.")
    if before is None:
        note(f"It is untested: that takes at least {_HOLD_OUT_EVERY} photos.")
    else:
        after = mean_iou(lambda pixels: vegetation(pixels, str(out)), held_out)
        click.echo(
            f"Mean IoU on {len(held_out)} held-out photos: {before:.3f} shipped, {after:.3f} new."
        )
