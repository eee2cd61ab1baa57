"""What the emulated cameras look at: a leaf that is off centre, so that a flip shows."""

import numpy as np


class World:
    def __init__(self):
        self.station = 0
        self.light = 1.0
        self.floor_c = 30.0
        self.random = np.random.default_rng(0)

    def move(self):
        self.station += 1

    def leaf(self, width, height):
        mask = np.zeros((height, width), bool)
        left = width // 8 + self.station % 2 * width // 2
        mask[height // 8 : height // 2, left : left + width // 4] = True
        return mask

    def celsius(self, width, height):
        return np.where(self.leaf(width, height), self.floor_c - 6, self.floor_c).astype(np.float32)

    def noisy_celsius(self, width, height):
        noise = self.random.standard_normal((height, width), np.float32)
        return self.celsius(width, height) + 0.1 * noise

    def bgr(self, width, height):
        """A green leaf on a reddish floor."""
        mask = self.leaf(width, height)[..., None]
        return np.where(mask, (40, 150, 60), (60, 90, 150)).astype(np.uint8)
