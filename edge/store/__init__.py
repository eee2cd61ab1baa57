"""SQLite: observations, verdicts and the outbox."""
