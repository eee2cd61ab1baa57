"""edge-capture FOLDER... or TABLE..., and the demo."""

import dataclasses
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from edge.cli.capture import Options
from edge.cli.results import check_references, finish, open_pipeline
from edge.cli.text import print_skipped, print_wrapped, printable_text
from edge.config.loading import load_config, recording_scene
from edge.config.rig import DEFAULT_RIG, Config
from edge.config.roster import Roster
from edge.config.scene import Plant, Scene
from edge.core.errors import InputError
from edge.core.terminal import note, progress
from edge.core.words import some
from edge.pipeline.folders import ingest_recording
from edge.pipeline.mask_files import plan_masks
from edge.pipeline.tables import days_to_judge, ingest_tables, list_plants
from edge.recordings.archive.watered import WATERED_NAME
from edge.recordings.formats.kinds import TABLE_SUFFIXES
from edge.recordings.scan import scan
from edge.recordings.shots import Recording
from edge.recordings.tables.columns import HEADER_HELP
from edge.recordings.tables.reader import opened_tables
from edge.store import history
from edge.store.state_folder import StateFolder


def run_folders(options: Options) -> None:
    if not options.demo:
        _run(options)
        return
    from edge.simulator.recording import write_demo

    note("A simulated bench, judged by models that know only simulated plants.\n")
    with tempfile.TemporaryDirectory() as folder:
        write_demo(Path(folder))
        _run(dataclasses.replace(options, folders=(Path(folder),), config_file=None))


def _run(options: Options) -> None:
    # Never the installed config unasked: a stray folder must not end up in the rig's history.
    name = "demo" if options.demo else DEFAULT_RIG
    config = load_config(options.config_file) if options.config_file else Config(rig=name)
    config = config.read_with(options.pattern, options.thermal_unit)
    with opened_tables(options.folders) as tables:
        folders = [path for path in options.folders if path not in tables.paths]
        recordings = [scan(folder, _scene(folder, config, options)) for folder in folders]
        found = _found_plants(recordings)
        if not (found or tables.sheets):
            raise _nothing_found(options, recordings)
        _print_notes([*(text for each in recordings for text in each.notes)])
        for text in tables.notes:
            note(printable_text(text))
        masks = plan_masks(recordings, options.masks) if options.masks else {}

        described = {plant.id: plant for plant in config.plants}
        described |= {plant.id: plant for each in recordings for plant in each.scene.plants}
        if described:
            config = replace(config, plants=tuple((found | described).values()))
        beside = [*(each.folder for each in recordings), *(path.parent for path in tables.paths)]
        with open_pipeline(options, config, _events_file(beside)) as pipeline:
            known = {*found, *described, *tables.plants.names, *history.plants(pipeline.db)}
            check_references(options, known)
            _print_notes(list_plants(pipeline, tables, found))
            shots = sum(len(each.shots) for each in recordings)
            with progress("Measuring", shots + len(tables.days)) as step:
                days = set(tables.days)
                for recording in recordings:
                    days.update(ingest_recording(pipeline, recording, masks, step))
                notes = ingest_tables(pipeline, tables, step)
            _print_notes(notes)
            unjudged = days_to_judge(pipeline, tables)
            with progress("Judging  ", len(unjudged)) as step:
                for day in unjudged:
                    pipeline.judge(day)
                    step()
            finish(options, pipeline, sorted(days))


def _scene(folder: Path, config: Config, options: Options) -> Scene:
    """The stored calibration needs --config, as the frames may be from other cameras."""
    scene = recording_scene(folder, config)
    if options.config_file and not scene.alignment:
        return replace(scene, alignment=StateFolder(config).alignment())
    return scene


def _events_file(folders: Sequence[Path]) -> Path | None:
    """It need not exist: its place also says where the rig's record of waterings is."""
    logs = (folder / name for name in ("events.csv", WATERED_NAME) for folder in folders)
    return next((log.with_name("events.csv") for log in logs if log.is_file()), None)


def _print_notes(notes: Sequence[str]) -> None:
    for text in dict.fromkeys(notes):
        print_wrapped(text, err=True)


def _found_plants(recordings: Sequence[Recording]) -> dict[str, Plant]:
    found: dict[str, Plant] = {}
    for recording in recordings:
        roster = Roster(recording.scene)
        for view in {shot.view for shot in recording.shots}:
            found |= {plant.id: plant for plant in roster.plants_in(view)}
    return dict(sorted(found.items()))


def _nothing_found(options: Options, recordings: Sequence[Recording]) -> InputError:
    skipped = [(str(file.path), file.reason) for each in recordings for file in each.skipped]
    print_skipped(skipped, every_file=options.verbose, err=True)
    where = ", ".join(map(str, options.folders))
    if views := sorted({shot.view for each in recordings for shot in each.shots}):
        return InputError(
            f"none of the plants in {where} ({some(views)}) is among the config's "
            "plants: add them, or remove the 'plants' list"
        )
    problem = f"no photo or thermal frame could be used in {where}"
    if any(path.suffix.lower() in TABLE_SUFFIXES for path in options.folders):
        return InputError(f"{problem}. {HEADER_HELP}")
    return InputError(problem)
