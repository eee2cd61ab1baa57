"""Signals: each turns a look into a number that rises with thirst. Adding one is one file."""

from edge.stress.signals import anchors, growth, shape_and_colour, warmth

SIGNALS = (*warmth.SIGNALS, *anchors.SIGNALS, *growth.SIGNALS, *shape_and_colour.SIGNALS)
