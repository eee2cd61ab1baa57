"""From frames to measured plants: checks, segmentation, alignment, measures."""
