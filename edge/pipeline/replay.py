"""Loads and observes a recording's frames, on all cores and in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

from edge.config.roster import Roster
from edge.config.scene import Alignment
from edge.core.allocator import tune_allocator
from edge.recordings.load import load_shot, recorded_prior
from edge.recordings.shots import Recording, Shot
from edge.vision.agreement import TRIAL_PAIRS, LearnedAlignment
from edge.vision.observe import ViewAnalysis, observe_safely
from edge.vision.photo import photo_side

MAX_THREADS = 4
SIDES_AT_ONCE = 1800  # each thread holds a photo, so the larger they are the fewer threads run

S = TypeVar("S")
T = TypeVar("T")


def observe_recording(
    recording: Recording,
    work: Callable[[Shot, ViewAnalysis], T],
    learned: LearnedAlignment | None = None,
    remember: Callable[[LearnedAlignment], None] = lambda _: None,
) -> Generator[tuple[Shot, T], None, None]:
    """Yield each shot with what `work`, run in a worker thread, makes of it.

    `learned` is from the recording's earlier shots, and `remember` gets its update after each shot.
    """
    scene, roster = recording.scene, Roster(recording.scene)

    def look(shot: Shot, prior: Alignment | None) -> tuple[Shot, Alignment | None, T]:
        plants = roster.plants_in(shot.view)
        capture = load_shot(shot, scene, photo_side(plants, scene))
        seen = observe_safely(capture, plants, scene, recorded_prior(shot) or prior)
        return shot, seen.alignment, work(shot, seen)

    shots = deque(shot for shot in recording.shots if roster.plants_in(shot.view))
    running: deque[Future[tuple[Shot, Alignment | None, T]]] = deque()
    planned: deque[tuple[Shot, Alignment | None]] = deque()
    learned, done, threads = learned or LearnedAlignment(), 0, _threads(recording)
    tune_allocator()
    with ThreadPoolExecutor(threads) as pool:
        while shots or planned or running:
            # A fixed look-ahead, so that which shots get the prior never depends on the machine.
            # None goes past the first few until they have had their chance to give one.
            ahead = TRIAL_PAIRS - done if done < TRIAL_PAIRS else MAX_THREADS + 1
            while shots and len(planned) + len(running) < ahead:
                planned.append((shots.popleft(), learned.alignment))
            while planned and len(running) < threads:  # each result may hold a whole photo
                running.append(pool.submit(look, *planned.popleft()))
            shot, alignment, result = running.popleft().result()
            learned, done = learned.after(alignment), done + 1
            remember(learned)
            yield shot, result
            del result  # or its photo would put a bench in one view over 150 MB


def map_in_threads(
    recording: Recording, work: Callable[[S], T], items: Iterable[S]
) -> Generator[T, None, None]:
    """For work that must follow a step done in order. `items` is read on the caller's thread."""
    threads = _threads(recording)
    running: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) == threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _threads(recording: Recording) -> int:
    fitting = max(SIDES_AT_ONCE // photo_side(recording.scene.plants, recording.scene), 1)
    return min(cv2.getNumberOfCPUs(), MAX_THREADS, fitting)
