"""From looks to stored verdicts and queued messages. Every way of running shares this."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from pathlib import Path

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.frames import PlantFrames
from edge.core.message import Message
from edge.core.observation import Observation
from edge.core.verdict import Verdict
from edge.mqtt.topics import Topics
from edge.pipeline.estimation import verdicts_on
from edge.pipeline.repeated_frames import drop_repeated_frames
from edge.pipeline.watering_log import WateringLog
from edge.store import evidence, history, key_value, outbox, verdicts
from edge.store.database import transaction
from edge.store.evidence import Evidence, Pictures
from edge.stress.bench import DayResult, judge_day
from edge.stress.models.bundle import Bundle
from edge.vision.observe import PlantLook


@dataclass
class Pipeline:
    config: Config  # with no `mqtt` in it, nothing is queued
    db: sqlite3.Connection
    bundle: Bundle | None = None
    references: Collection[str] = ()  # besides those that the config marks
    thumbnails: Callable[[PlantFrames], Pictures] | None = None  # without it none are stored
    events: Path | None = None  # the grower's events.csv, which need not exist
    waterings: WateringLog = field(default_factory=WateringLog, init=False)

    def record(self, view: str, looks: Iterable[PlantLook]) -> list[Observation]:
        """Check, encode and store one view's looks. Returns them less any repeated frame."""
        encoded = [self.encode(look) for look in drop_repeated_frames(self.db, view, looks)]
        self.store(encoded)
        return [each.observation for each in encoded]

    def encode(self, look: PlantLook) -> Evidence:
        """Slow and thread-safe. Call it after the check for repeats, outside any transaction."""
        seen, frames, bundle = look.observation, look.frames, self.bundle
        features = (bundle.id, bundle.encode(seen, frames)) if bundle else None
        return Evidence(seen, features, self.thumbnails(frames) if self.thumbnails else None)

    def store(self, looks: Iterable[Evidence], window: tuple[time, time] | None = None) -> None:
        """`window` is the schedule's at the time, if that may differ from the config's."""
        start, end = window or (self.config.schedule.start, self.config.schedule.end)
        with transaction(self.db):
            for look in looks:
                evidence.keep(self.db, look, look.observation.merit(start, end)[0])

    def unjudged_days(self) -> list[date]:
        """New evidence for a day also reopens the days after it, whose votes look back."""
        first = key_value.JUDGE_FROM.get(self.db)
        return verdicts.days_from(self.db, first) if first else []

    def judge_all(self) -> None:
        for day in self.unjudged_days():
            self.judge(day)

    def judge(self, day: date) -> DayResult:
        """Judge a day as of that day. Its results and their messages commit together."""
        with transaction(self.db):
            carried = verdicts.alert_state_before(self.db, day)
            looks = history.looks_on(self.db, day)
            plants = self._plants([*(seen.plant for seen in looks), *carried.awaited()])
            resets = verdicts.last_resets(self.db, day)
            just_reset = sorted(name for name in resets if resets[name] == day and name in plants)
            looks = [seen for seen in looks if seen.plant in plants]

            closing = datetime.combine(day, self.config.schedule.end)
            now = max([seen.taken for seen in looks], default=closing)
            period = timedelta(hours=self.config.alerts.watered_hours)
            self.waterings.refresh(self.events)
            watered = self.waterings.for_verdicts(self.db, plants, carried.looked, now, period)

            if just_reset:
                plants = {name: plant for name, plant in plants.items() if name not in just_reset}
                looks = [seen for seen in looks if seen.plant in plants]
            today = {seen.plant: seen for seen in looks}
            votes = self._votes(self.bundle, day, today, resets) if self.bundle else {}
            judged = verdicts_on(
                self.db, day, plants, looks, votes, carried.flagged(), self._plants
            )
            result, carried = judge_day(
                self.config, day, plants, today, judged, carried, just_reset, watered
            )

            verdicts.save_day(self.db, result, carried)
            if self.config.mqtt:
                outbox.put(self.db, day_messages(self.config.rig, result))
            key_value.PLANTS.put(self.db, list(self.config.plants))
            evidence.judged(self.db, day)
        return result

    def _plants(self, found: Iterable[str]) -> dict[str, Plant]:
        plants = self.config.plants or [Plant(id=name) for name in found]
        return {
            plant.id: plant.as_reference() if plant.id in self.references else plant
            for plant in plants
        }

    def _votes(
        self,
        bundle: Bundle,
        day: date,
        today: Iterable[str],
        resets: Mapping[str, date],
    ) -> dict[str, Verdict]:
        window = self.config.vote_days
        ballots = verdicts.ballots_between(self.db, bundle.id, day - timedelta(window - 1), day)
        recent = [day - timedelta(back) for back in range(bundle.history_days)]

        votes = {}
        for name in today:
            reset = resets.get(name, date.min)
            own = {when: cast for when, cast in ballots.get(name, {}).items() if when > reset}
            days = evidence.encoded_days(self.db, name, bundle.id, [d for d in recent if d > reset])
            if day in days:
                own[day] = bundle.classify(days)
                verdicts.save_ballot(self.db, name, day, bundle.id, own[day])
            votes[name] = bundle.vote(own, day, window)
        return votes


def day_messages(rig: str, result: DayResult) -> Sequence[Message]:
    topics = Topics(rig)
    states, alerts = map(topics.state, result.states), map(topics.alert, result.alerts)
    return [*states, *alerts, topics.summary(result.summary)]
