"""A million rows of measurements through a dry run: time, memory, and each stage's share.

python -m benchmarks.tables [--shape PLANTS DAYS LOOKS]
"""

import argparse
import contextlib
import os
import random
import resource
import time
from collections import Counter
from datetime import date, timedelta
from unittest.mock import patch

from benchmarks.measure import in_child, machine, scratch_folder

SHAPES = ((5000, 200, 1), (250, 200, 20))  # plants, days, looks a day
HEADER = "plant,date,time,group,reference,canopy_c,air_c,humidity_percent,area,height\n"


def write_table(path, plants, days, looks):
    """Plant by plant, the order furthest from the store's. A fifth go dry half way."""
    noise = random.Random(1).gauss
    dates = [date(2026, 1, 1) + timedelta(day) for day in range(days)]
    times = [f"{7 + look * 9 // 60:02}:{look * 9 % 60:02}" for look in range(looks)]
    with path.open("w") as file:
        file.write(HEADER)
        for plant in range(plants):
            about = f"group{plant // 50},{plant % 5 == 0}"
            for number, day in enumerate(dates):
                air, dry = 22 + number % 5, plant % 5 == 4 and number > days // 2
                file.writelines(
                    f"P{plant:04},{day},{clock},{about},{air - 2 + 2 * dry + noise(0, 0.3):.3f},"
                    f"{air},55.5,{(100 + 5 * number) * noise(1, 0.02):.1f},{noise(30, 1):.2f}\n"
                    for clock in times
                )


def dry_run(table, options):
    """The command itself, with a clock round the stages that follow reading and storing."""
    started, spent = (time.perf_counter(), time.process_time()), Counter()
    from edge.cli import folder_run
    from edge.cli.capture import capture
    from edge.pipeline.pipeline import Pipeline

    def timed(owner, name):
        function = getattr(owner, name)

        def clocked(*arguments):
            start = time.process_time()
            result = function(*arguments)
            spent[name] += time.process_time() - start
            return result

        return patch.object(owner, name, clocked)

    with (
        open(os.devnull, "w") as nowhere,  # noqa: PTH123
        contextlib.redirect_stdout(nowhere),
        timed(Pipeline, "judge"),
        timed(folder_run, "finish"),
    ):
        capture(["--dry-run", str(table), *options], standalone_mode=False)
    wall, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return wall, cpu, cpu - spent.total(), spent["judge"], spent["finish"], peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", nargs=3, type=int, metavar=("PLANTS", "DAYS", "LOOKS"))
    parser.add_argument("--json-only", action="store_true")
    given = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    print(machine())
    print("| Plants x days x looks | Output | Wall, s | CPU, s | Read | Judge | Print | Peak, MB |")
    print("|---" * 8 + "|")
    for shape in [given.shape] if given.shape else SHAPES:
        with scratch_folder() as folder:
            write_table(folder / "table.csv", *shape)
            for options in (["--json"], [])[: 2 - given.json_only]:
                figures = in_child(dry_run, folder / "table.csv", options)
                name, output = " x ".join(map(str, shape)), "JSON" if options else "table"
                cells = name, output, *(f"{figure:.1f}" for figure in figures)
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
