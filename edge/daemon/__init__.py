"""The season: the schedule, rounds, the clock, the disk and faults."""
