"""What edge-capture does before and after a run that ends: one from folders, or a single round."""

import contextlib
import os
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from edge.cli.capture import Options
from edge.cli.table import print_bench
from edge.cli.text import print_skipped
from edge.config.rig import Config
from edge.core.errors import InputError
from edge.core.terminal import note
from edge.core.words import some
from edge.mqtt.topics import Topics
from edge.pipeline.announce import announce_bench
from edge.pipeline.models_folder import rig_bundle
from edge.pipeline.pipeline import Pipeline, day_messages
from edge.report.bench_map import bench_map
from edge.report.thumbnails import thumbnails
from edge.store import history, key_value
from edge.store.database import connect
from edge.store.state_folder import StateFolder
from edge.stress.bench import DayResult
from edge.stress.models.bundle import Bundle
from edge.stress.models.bundle_files import bundle_folder, load_bundle

NO_VERDICT = "For a verdict, name well-watered plants (--reference ID,ID) or add --models DIR."
NO_REFERENCES = "For a verdict, name well-watered plants: --reference ID,ID or a reference column."
NO_BROKER = "Nothing is sent: the config has no mqtt section."


def chosen_bundle(options: Options, config: Config) -> Bundle | None:
    name = options.models or ("demo" if options.demo else None)
    bundle = load_bundle(bundle_folder(name)) if name else rig_bundle(config)
    if bundle:
        bundle.self_test()
    elif config.models:
        note(f"No bundle is in {config.models} yet.")
    return bundle


def check_references(options: Options, plants: Collection[str]) -> None:
    if unknown := sorted(options.references - set(plants)):
        known = some(sorted(plants))
        raise InputError(f"--reference names {unknown[0]}, which is no plant here ({known})")


@contextlib.contextmanager
def open_pipeline(options: Options, config: Config, events: Path | None) -> Iterator[Pipeline]:
    """A dry run differs only in its store, and in having no broker."""
    for path in filter(None, (options.report, options.csv)):
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"cannot write {path}: name a file in a folder that exists")
        if path.exists() and any(map(path.samefile, options.folders)):
            raise InputError(f"{path} is being read, so it cannot be written: name another file")
    bundle = chosen_bundle(options, config)
    with contextlib.ExitStack() as held:
        if options.dry_run:
            config, db = replace(config, mqtt=None), connect(None)
        else:
            held.enter_context(StateFolder(config).lock())
            db = StateFolder(config).connect()
        held.callback(db.close)
        pictures = thumbnails if options.report or not options.dry_run else None
        yield Pipeline(config, db, bundle, options.references, pictures, events)


def finish(options: Options, pipeline: Pipeline, days: Iterable[date]) -> None:
    """A closed pipe costs no file, and no failure here keeps the alerts back."""
    config = pipeline.config
    announce_bench(pipeline.db, config, bench_map)
    try:
        _write_files(options, pipeline)
        _print(options, pipeline, days)
    finally:
        if config.mqtt:
            from edge.mqtt.one_shot import deliver

            deliver(StateFolder(config).database, config.rig, config.mqtt)
            note(f"Delivered to {config.mqtt.address}, under {Topics(config.rig).root}")
        elif not options.dry_run:
            note(NO_BROKER)


def _write_files(options: Options, pipeline: Pipeline) -> None:
    if options.report:
        from edge.report.page import write_report

        write_report(pipeline.db, pipeline.config.rig, options.report, pipeline.events)
    if options.csv:
        from edge.report.export import write_csv

        write_csv(pipeline.db, options.csv, pipeline.events)


def _print(options: Options, pipeline: Pipeline, days: Iterable[date]) -> None:
    db = pipeline.db
    print_skipped(history.skipped(db), every_file=options.verbose, err=options.as_json)
    if options.as_json:
        for day in days:
            _print_messages(pipeline, day)
    else:
        print_bench(db)
    states = history.latest_states(db)
    if not (pipeline.bundle or any(state.method or state.reference for state in states)):
        note(NO_REFERENCES if key_value.TABLE_PLANTS.get(db) else NO_VERDICT)
    if options.report:
        note(f"The report is in {options.report}")


def _print_messages(pipeline: Pipeline, day: date) -> None:
    db = pipeline.db
    if summary := history.summary_on(db, day):
        result = DayResult(
            history.states_on(db, day), history.alerts_between(db, day, day), summary
        )
        lines = (
            {"topic": each.topic, "retain": each.retain, "payload": msgspec.Raw(each.payload)}
            for each in day_messages(pipeline.config.rig, result)
        )
        click.echo(msgspec.json.Encoder().encode_lines(lines), nl=False)
