"""What the daemon renews around each round. A failure is reported, and the rounds go on."""

import shutil

from edge.core.errors import InputError
from edge.daemon.faults import Faults
from edge.pipeline.models_folder import rig_bundle
from edge.pipeline.pipeline import Pipeline
from edge.recordings.files import replacing
from edge.report.page import write_report
from edge.store import history
from edge.store.state_folder import StateFolder


def refresh_bundle(pipeline: Pipeline, faults: Faults) -> None:
    """So that a newly installed one needs no restart. A bad one leaves the running one in use."""
    try:
        bundle, running = rig_bundle(pipeline.config), pipeline.bundle
        if bundle is None:
            pipeline.bundle = None
        elif running is None or bundle.id != running.id:
            bundle.self_test()
            pipeline.bundle = bundle
        faults.set("models", None)
    except (InputError, OSError) as error:
        faults.set("models", f"the bundle is not used: {error}", "models_unusable")


def refresh_report(pipeline: Pipeline, faults: Faults) -> None:
    if history.last_judged_day(pipeline.db) is None:
        return
    state = StateFolder(pipeline.config)
    try:
        write_report(pipeline.db, pipeline.config.rig, state.report, state.events)
        if state.shared_report:
            with state.report.open("rb") as page, replacing(state.shared_report) as copy:
                shutil.copyfileobj(page, copy)
        faults.set("report", None)
    except Exception as error:
        faults.set("report", f"the report was not renewed: {error}")
