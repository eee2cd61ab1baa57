"""How good a bundle is, on plants that it has never seen."""
