"""From measured plants to verdicts and alerts. No I/O but loading a bundle."""
