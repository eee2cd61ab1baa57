"""Loads and observes a recording's frames, on all cores and in order."""

import ctypes
import os
import platform
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

from edge.frames import Capture
from edge.recordings.load import load_shot
from edge.recordings.scan import Recording, Shot
from edge.roster import Roster
from edge.scene import Alignment, Plant, Scene
from edge.vision.calibrate import common_alignment
from edge.vision.observe import Seen, observe, photo_side

MAX_THREADS = 4  # each holds a picture, which costs memory
TRIAL_PAIRS = 4  # aligned from scratch, to learn whether the cameras are fixed to each other
_M_ARENA_MAX = -8

T = TypeVar("T")


def observe_safely(
    capture: Capture, plants: Sequence[Plant], scene: Scene, prior: Alignment | None
) -> Seen:
    """A freak frame that breaks the vision code costs that capture, not the round or the replay."""
    try:
        return observe(capture, plants, scene, prior)
    except (cv2.error, ArithmeticError, LookupError, ValueError) as error:
        problem = f"the frames could not be analysed ({type(error).__name__}); please report this"
        blank = Capture(capture.view, capture.taken, photo_problem=problem, thermal_problem=problem)
        return observe(blank, plants, scene)


class AlignmentPrior:
    """Learns where the thermal frame lies in the photo, if it stays put, to spare the search."""

    def __init__(self) -> None:
        self.value: Alignment | None = None
        self._found: deque[Alignment] = deque(maxlen=TRIAL_PAIRS)

    def learn(self, alignment: Alignment | None) -> None:
        if self.value is None and alignment is not None:
            self._found.append(alignment)
            if len(self._found) == TRIAL_PAIRS:
                self.value = common_alignment(list(self._found))


def observe_recording(
    recording: Recording, work: Callable[[Shot, Seen], T]
) -> Iterator[tuple[Shot, T]]:
    """Yield each shot with what `work`, run in a worker thread, makes of it."""
    scene, roster = recording.scene, Roster(recording.scene)

    def look(shot: Shot, prior: Alignment | None) -> tuple[Shot, Alignment | None, T]:
        plants = roster.plants_in(shot.view)
        seen = observe_safely(
            load_shot(shot, scene, photo_side(plants, scene)), plants, scene, prior
        )
        return shot, seen.alignment, work(shot, seen)

    shots = deque(shot for shot in recording.shots if roster.plants_in(shot.view))
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    running: deque[Future[tuple[Shot, Alignment | None, T]]] = deque()
    prior = AlignmentPrior()
    cv2.setNumThreads(1)
    if platform.libc_ver()[0] == "glibc":  # a heap for each thread would hoard 15 MB
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    with ThreadPoolExecutor(threads) as pool:
        while shots or running:
            # A fixed look-ahead, so that which shots get the prior never depends on the machine.
            while shots and len(running) <= MAX_THREADS:
                running.append(pool.submit(look, shots.popleft(), prior.value))
            shot, alignment, result = running.popleft().result()
            prior.learn(alignment)
            yield shot, result
