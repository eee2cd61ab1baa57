"""One filter for each plant, fed by the signals. docs/estimator.md explains it."""
