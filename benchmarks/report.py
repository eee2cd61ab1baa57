"""The report's size and speed, for simulated benches, in a real Chromium.

python -m benchmarks.report
python -m benchmarks.report --picture docs/pictures/report.png
"""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

import cv2
import numpy as np

from edge.report.page import write_report
from tests.commands import run
from tests.report import browser as chromium
from tests.report.stored import stored_bench

BENCHES = ((120, 17), (120, 200), (1200, 17))  # plants, days


def measure(browser, folder, plants, days):
    db, page = stored_bench(plants, days, renders=4), folder / f"{plants}x{days}.html"
    start = time.process_time()
    write_report(db, "bench", page, None)
    writing = time.process_time() - start
    tracemalloc.start()
    write_report(db, "bench", page, None)
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    chromium.show(browser, "about:blank")
    browser.execute_cdp_cmd("Performance.disable", {})
    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    chromium.show(browser, page.as_uri())
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    busy = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
    loaded = browser.execute_script("return performance.getEntriesByType('navigation')[0].duration")
    print(
        f"| {plants:,} x {days} | {page.stat().st_size / 1e6:.1f} MB | {writing:.1f} s "
        f"| {memory / 1e6:.0f} MB | {busy:.2f} s | {loaded / 1000:.1f} s |",
        flush=True,
    )


def picture(browser, folder, path):
    """The demo's first screen on a desktop, beside its thirstiest plant on a phone."""
    page = folder / "demo.html"
    run("edge-capture", "--dry-run", "--demo", "--report", page)

    def screen(address, width):
        chromium.show(browser, address, (width, 780), density=1.5)
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        png = np.frombuffer(browser.get_screenshot_as_png(), np.uint8)
        pixels = cv2.imdecode(png, cv2.IMREAD_COLOR)
        return cv2.copyMakeBorder(pixels, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=(190, 196, 188))

    desktop = screen(page.as_uri(), 940)
    first = browser.execute_script("return document.querySelector('#thirsty a').href")
    both = np.hstack([desktop, screen(first, 375)[:, 3:]])
    cv2.imwrite(str(path), both, [cv2.IMWRITE_PNG_COMPRESSION, 9])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="only take the manual's screenshot")
    path = parser.parse_args().picture
    with tempfile.TemporaryDirectory() as folder, chromium.start() as browser:
        if path:
            picture(browser, Path(folder), path)
            return
        print(
            "| Plants x days | Size | CPU to write | Heap to write | CPU to open | Time to open |"
        )
        print("|---|---|---|---|---|---|")
        for plants, days in BENCHES:
            measure(browser, Path(folder), plants, days)


if __name__ == "__main__":
    main()
