"""Loads and observes a recording's frames, on all cores and in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

from edge.recordings.load import load_shot
from edge.recordings.shots import Recording, Shot
from edge.roster import Roster
from edge.scene import Alignment
from edge.thrift import be_thrifty
from edge.vision.agreement import AlignmentPrior
from edge.vision.observe import Seen, observe_safely
from edge.vision.photo import photo_side

MAX_THREADS = 4
SIDES_AT_ONCE = 1800  # each thread holds a photo, so the larger they are the fewer threads run

T = TypeVar("T")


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
    fitting = max(SIDES_AT_ONCE // photo_side(scene.plants, scene), 1)
    threads = min(cv2.getNumberOfCPUs(), MAX_THREADS, fitting)
    running: deque[Future[tuple[Shot, Alignment | None, T]]] = deque()
    prior = AlignmentPrior()
    be_thrifty()
    with ThreadPoolExecutor(threads) as pool:
        while shots or running:
            # A fixed look-ahead, so that which shots get the prior never depends on the machine.
            while shots and len(running) <= MAX_THREADS:
                running.append(pool.submit(look, shots.popleft(), prior.value))
            shot, alignment, result = running.popleft().result()
            prior.learn(alignment)
            yield shot, result
            del result  # it may hold a whole photo
