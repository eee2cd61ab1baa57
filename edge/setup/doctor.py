"""Runs every check, and goes on past each fault."""

from collections.abc import Iterator

from edge.config.rig import Config
from edge.setup.findings import Finding
from edge.setup.host_checks import check_disk, check_libraries, check_power


def examine(config: Config, move_to: str | None) -> Iterator[Finding]:
    yield (libraries := check_libraries())
    yield from check_power()
    if libraries.result == "fault":
        return  # all that follows imports them

    from edge.setup import rig_checks
    from edge.setup.device_checks import check_hardware
    from edge.setup.snapshot import find_plants
    from edge.store.state_folder import StateFolder

    station = find_plants(config, [move_to])[0] if move_to else None
    yield (disk := check_disk(config, StateFolder(config).path))
    yield rig_checks.check_plants(config)
    yield from rig_checks.check_methods(config)
    yield rig_checks.check_broker(config)
    try:
        yield rig_checks.check_clock(config)
        yield from check_hardware(config, station)
    except OSError:
        if disk.result != "fault":  # otherwise it has been explained
            raise
