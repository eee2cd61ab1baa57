"""Says which plants a picture shows."""

from edge.config.scene import BENCH_VIEW, Plant, Scene


class Roster:
    def __init__(self, scene: Scene) -> None:
        self._views = scene.views()

    def plants_in(self, view: str) -> list[Plant]:
        """Empty when the scene lists its plants and this view shows none of them."""
        if not self._views:
            return [Plant(id=view)]
        # A fixed rig has one picture, whatever its files are called.
        if self._views.keys() == {BENCH_VIEW}:
            return self._views[BENCH_VIEW]
        return self._views.get(view, [])
