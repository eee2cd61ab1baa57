"""One look through the cameras, judged as a round would judge it, for a person setting up."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.errors import EdgeError, InputError
from edge.core.frames import Capture
from edge.daemon.clock import Clock
from edge.hardware.devices import Devices
from edge.hardware.exposure import Exposure
from edge.hardware.layout import check_cameras, check_devices
from edge.store.state_folder import StateFolder
from edge.vision.observe import ViewAnalysis, observe
from edge.vision.photo import photo_side

UNNAMED = Plant(id="plant")


@dataclass(frozen=True)
class Look:
    exposure: Exposure
    capture: Capture
    plants: Sequence[Plant]
    seen: ViewAnalysis

    def fault_lines(self) -> list[str]:
        faults, remedies = self.exposure.faults, self.exposure.remedies
        return [f"{fault}: {remedies[role]}" for role, fault in faults.items()]

    def raise_unless(self, succeeded: object) -> None:
        if not succeeded:
            raise EdgeError("; ".join(self.fault_lines()) or self.capture.photo_problem)


@contextlib.contextmanager
def exclusive_devices(config: Config) -> Iterator[Devices]:
    """The devices, unless the daemon has them."""
    check_cameras(config)
    state = StateFolder(config)
    with state.lock(), Devices(config, state.path, Clock(config).now) as devices:
        yield devices


def find_plants(config: Config, ids: Sequence[str]) -> list[Plant]:
    """The plants that --move-to names."""
    if ids:
        check_devices(config)
    plants = {plant.id: plant for plant in config.plants}
    if unknown := [name for name in ids if name not in plants]:
        raise InputError(f"--move-to names {unknown[0]}, which is not among the config's plants")
    return [plants[name] for name in ids]


def look(config: Config, devices: Devices, move_to: Plant | None, long_side: int = 0) -> Look:
    """The gantry moves only if given a plant. Otherwise, what lies under it has no name."""
    views = config.views()
    if move_to:
        plants = views[move_to.view_name]
        exposure = devices.shoot(move_to.view_name, plants)
    else:
        plants = next(iter(views.values()), [])
        exposure = devices.look(plants)
        if config.gantry or len(views) != 1:
            plants = [UNNAMED]
    capture = exposure.capture(plants[0].view_name, max(long_side, photo_side(plants, config)))
    return Look(exposure, capture, plants, observe(capture, plants, config))
