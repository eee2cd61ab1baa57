"""edge-capture with no folder: the daemon, or one round now."""

import contextlib
import logging
import signal
import sys

from msgspec.structs import replace

from edge.cli.capture import Options
from edge.cli.results import NO_BROKER, check_references, finish, open_pipeline
from edge.config.loading import find_config
from edge.config.rig import Config
from edge.core.errors import EdgeError, InputError
from edge.core.terminal import note, progress
from edge.daemon.clock import Clock, ClockGuard
from edge.daemon.daemon import Daemon
from edge.daemon.disk_space import DiskSpace
from edge.daemon.faults import Faults
from edge.daemon.rounds import Round
from edge.hardware.devices import Devices
from edge.hardware.layout import check_devices
from edge.pipeline.announce import announce_bench
from edge.pipeline.pipeline import Pipeline
from edge.report.bench_map import bench_map
from edge.report.thumbnails import thumbnails
from edge.store import outbox
from edge.store.database import transaction
from edge.store.state_folder import StateFolder, with_stored_alignment
from edge.stress.models.bundle_files import bundle_folder, load_bundle


def run_cameras(options: Options) -> None:
    config = find_config(options.config_file)
    check_devices(config)
    check_references(options, [plant.id for plant in config.plants])
    config = with_stored_alignment(config)
    one_round = options.once or options.dry_run
    # An exit, so that the devices and the broker are closed. Only the daemon is meant to end so.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1 if one_round else 0))
    if one_round:
        _one_round(options, config)
    else:
        _daemon(options, config)


def _daemon(options: Options, config: Config) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if options.models:
        load_bundle(bundle_folder(options.models))
        config = replace(config, models=options.models)
    if not config.mqtt:
        note(NO_BROKER)
    state = StateFolder(config)
    with state.lock(), contextlib.closing(state.connect()) as db:
        pipeline = Pipeline(config, db, None, options.references, thumbnails, state.events)
        Daemon(pipeline, Clock(config)).run()


def _one_round(options: Options, config: Config) -> None:
    if options.dry_run and config.gantry and not options.move:
        raise InputError("a dry run moves the gantry only with --move")
    state, clock = StateFolder(config), Clock(config)
    # A dry run stores nothing, but must still keep off the devices of a running daemon.
    shared = options.dry_run and state.path.exists()
    with (
        state.lock() if shared else contextlib.nullcontext(),
        open_pipeline(options, config, state.events) as pipeline,
    ):
        guard = ClockGuard(config, clock, pipeline.db)
        if not options.dry_run and (reason := guard.hold_reason(wait_after_boot=False)):
            raise EdgeError(f"no round was taken, as {reason}")
        faults = Faults(pipeline.config, pipeline.db, clock)
        disk = None if options.dry_run else DiskSpace(config, pipeline.db, faults)
        if disk:
            disk.make_room(clock.now().date())
        with Devices(config, state.path, clock.now) as devices:
            now = Round(pipeline, devices, clock, faults, disk)
            with progress("Capturing", len(now.views)) as step:
                now.visit(now.views, step=step)
        pipeline.judge_all()
        faults.publish_health(next_round=None, clock_trusted=guard.trusted())
        if pipeline.config.mqtt:
            # First, so that no picture that it replaces is sent.
            announce_bench(pipeline.db, pipeline.config, bench_map)
            with transaction(pipeline.db):
                outbox.restore(pipeline.db)  # it was asked for, so an unchanged result goes out too
        finish(options, pipeline, [now.day])
        if now.problem:
            raise EdgeError("the round gave no usable frame: run 'edge-rig doctor'")
