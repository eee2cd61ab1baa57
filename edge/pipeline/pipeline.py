"""From sightings to stored verdicts and queued messages. Every way of running shares this."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.message import Message
from edge.core.observation import Observation
from edge.core.verdict import Verdict
from edge.mqtt.home_assistant import announce
from edge.mqtt.topics import Topics
from edge.pipeline.estimation import verdicts_on
from edge.pipeline.repeated_frames import drop_repeated_frames
from edge.pipeline.watering_log import WateringLog
from edge.report.bench_map import bench_map
from edge.report.thumbnails import thumbnails
from edge.store import evidence, history, key_value, outbox, verdicts
from edge.store.database import transaction
from edge.store.evidence import Evidence
from edge.stress.bench import DayResult, judge_day
from edge.stress.models.bundle import Bundle
from edge.vision.observe import PlantLook

Prepared = tuple[PlantLook, Evidence]


@dataclass
class Pipeline:
    config: Config  # with no `mqtt` in it, nothing is queued
    db: sqlite3.Connection
    bundle: Bundle | None = None
    references: Collection[str] = ()  # besides those that the config marks
    keep_pictures: bool = True
    events: Path | None = None  # the grower's events.csv, which need not exist
    waterings: WateringLog = field(default_factory=WateringLog, init=False)

    def prepare(self, sighting: PlantLook) -> Prepared:
        """The slow part of keeping a sighting, which any thread may do."""
        seen, frames, bundle = sighting.observation, sighting.frames, self.bundle
        features = (bundle.id, bundle.encode(seen, frames)) if bundle else None
        pictures = thumbnails(frames) if self.keep_pictures else None
        return sighting, Evidence(seen, features, pictures)

    def keep(self, view: str, prepared: Iterable[Prepared]) -> list[Observation]:
        """Store one picture's plants. Returns them as they count, less any frozen frame."""
        kept = []
        schedule = self.config.schedule
        with transaction(self.db):
            for sighting, found in prepared:
                if (fresh := drop_repeated_frames(self.db, view, sighting)) is not sighting:
                    _, found = self.prepare(fresh)
                merit, _ = found.observation.merit(schedule.start, schedule.end)
                evidence.keep(self.db, found, merit)
                kept.append(found.observation)
        return kept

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
                self.queue(day_messages(self.config.rig, result))
            key_value.PLANTS.put(self.db, list(self.config.plants))
            evidence.judged(self.db, day)
        return result

    def queue(self, messages: Iterable[Message]) -> None:
        if self.config.mqtt:
            outbox.put(self.db, messages)

    def announce(self, *, daemon: bool = False) -> None:
        """Queue whatever the broker lacks of the bench as it stands now."""
        if self.config.mqtt is None:
            return
        topics = Topics(self.config.rig)
        with transaction(self.db):
            key_value.PLANTS.put(self.db, list(self.config.plants))
            plants, states = history.plants(self.db), history.latest_states(self.db)
            announce(self.db, self.config.rig, self.config.mqtt, list(plants), daemon=daemon)
            for state in states:
                self.queue([topics.state(state)])
                if photo := history.pictures(self.db, state.plant, state.date)[0]:
                    self.queue([topics.image(state.plant, state.date, photo)])
            if states:
                day = max(state.date for state in states)
                self.queue([topics.bench_image(day, bench_map(states, plants))])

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
