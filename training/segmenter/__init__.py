"""Trains the network that tells vegetation from everything else."""
