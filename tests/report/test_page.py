import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from msgspec.json import encode
from msgspec.structs import replace
from selenium.webdriver.common.by import By

from edge.core.frames import PlantFrames, Thermal
from edge.report import plant_view
from edge.report.page import write_report
from edge.report.thumbnails import thumbnails
from edge.store import history, ingested
from edge.store.database import connect
from tests.commands import run
from tests.needs import need
from tests.report import browser as chromium
from tests.report.browser import DESKTOP, PHONE, show
from tests.report.stored import put_health, stored_bench

ODD_NAME = "<b id=injected>\"x\" & 'y' #1/é%41 " + "long" * 20
LAST_DAY = date(2026, 9, 9)


@pytest.fixture(scope="module")
def browser():
    need(chromium.installed(), "Chromium and chromedriver")
    with chromium.start() as started:
        yield started


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    db = stored_bench(columns=4, names={"D01": ODD_NAME}, missed=["B02"])
    voted = next(state for state in history.latest_states(db) if state.plant == "D02")
    voted = replace(
        voted,
        stress="severe",
        stressed=True,
        method="models",
        label="<i>",
        votes={"A": 1, "<i>": 6},
    )
    voted = replace(voted, above_reference_c=9.0)
    db.execute(
        "UPDATE states SET body = ? WHERE plant = 'D02' AND day = ?", (encode(voted), str(LAST_DAY))
    )
    ingested.set_skipped(db, "folder", "<b id=injected>.jpg", None, "it is cut short")
    put_health(db, LAST_DAY, ["the thermal camera does not answer"])
    (folder / "events.csv").write_text(
        "date,plant,water_ml,weight_g,note\n2026-09-04,D02,250,1400,<b id=injected>\n"
    )
    write_report(db, "bench-1", folder / "index.html", folder / "events.csv")
    return folder / "index.html"


def text(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def overflows(browser, selector, size=PHONE):
    element = browser.find_element(By.CSS_SELECTOR, selector)
    return element.get_property("scrollWidth") > size[0]


@pytest.mark.parametrize("size", [(320, 600), PHONE, DESKTOP])
def test_it_opens_on_today_and_a_tap_shows_why(browser, page, size):
    show(browser, page.as_uri(), size)
    assert re.fullmatch(r"\d+ of 12 plants need water", text(browser, "h1"))
    assert "thermal camera does not answer" in text(browser, "header")
    assert "B02" in text(browser, "#unjudged")
    assert "cut short" in text(browser, "#unused")
    first = browser.find_element(By.CSS_SELECTOR, "#thirsty a")
    assert "D02" in first.text and first.location["y"] < size[1]
    tiles = browser.find_elements(By.CSS_SELECTOR, ".map a b")
    assert len(tiles) == 12 and {"ok", "?", "!!!"} <= {t.get_property("textContent") for t in tiles}
    assert not overflows(browser, "html", size)

    first.click()
    shown = text(browser, "article:target")
    for part in ("Severe", "references, °C", "Growth", "Votes", "<i>", "watered 250 ml", "1 Sep"):
        assert part in shown
    assert not overflows(browser, "article:target", size)
    pictures = browser.find_elements(By.CSS_SELECTOR, "article:target img")
    assert len(pictures) == 2 + 9
    assert browser.execute_script("return arguments[0].decode().then(() => true)", pictures[1])
    browser.find_element(By.CSS_SELECTOR, "article:target nav a").click()
    assert not browser.find_elements(By.CSS_SELECTOR, "article:target")
    assert not browser.get_log("browser")


def test_names_stay_text(browser, page):
    show(browser, page.as_uri())
    assert not browser.find_elements(By.ID, "injected")
    browser.find_element(By.CSS_SELECTOR, ".map a[title^='<b']").click()
    assert text(browser, "article:target h2 bdi") == ODD_NAME
    assert not overflows(browser, "article:target")


def test_it_needs_no_network(page):
    addresses = re.findall(r'(?:src|href)="([^"]*)', page.read_text())
    assert addresses and all(address.startswith(("#", "data:")) for address in addresses)


@pytest.mark.parametrize(("age", "warned"), [(1, False), (3, True)])
def test_a_page_that_is_not_renewed_says_so(browser, page, tmp_path, age, warned):
    day = date.today() - timedelta(age)
    html = page.read_text()
    assert f'data-day="{LAST_DAY}"' in html
    (tmp_path / "old.html").write_text(html.replace(f'day="{LAST_DAY}"', f'day="{day}"'))
    show(browser, (tmp_path / "old.html").as_uri())
    assert ("3 days old" in text(browser, "header")) == warned


def test_the_manuals_command_serves_the_folder(browser, page):
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text()
    (arguments,) = re.findall(r"ExecStart=/usr/bin/python3 (.*)", manual)
    arguments = arguments.replace("8080", "0").replace("/var/lib/edge-capture/www", ".").split()
    command = [sys.executable, "-u", *arguments, "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=page.parent, stdout=subprocess.PIPE, text=True) as server:
        try:
            show(browser, re.search(r"http://[\d.:]+", server.stdout.readline())[0])
            assert "need water" in text(browser, "h1")
        finally:
            server.terminate()


def written(db, folder, events=None):
    write_report(db, "rig", folder / "report.html", events)
    return (folder / "report.html").read_text()


def test_nothing_seen_and_nothing_judged_never_read_as_fine(tmp_path):
    assert "No plant has been seen yet" in written(connect(None), tmp_path)
    no_references = written(stored_bench(plants=4, days=2, references=0), tmp_path)
    assert "No plant could be judged" in no_references


def test_a_slip_in_the_events_is_shown_and_costs_nothing_else(tmp_path):
    db, events = stored_bench(plants=4, days=2), tmp_path / "events.csv"
    events.write_text("date,plant,water_ml\nyesterday,A01,250\n")
    assert "line 2" in written(db, tmp_path, events)
    events.write_text("date,plant,water_ml\n2026-09-01,A1,250\n")
    assert "not here: A1" in written(db, tmp_path, events)


def test_the_real_bananas_have_no_thermal_frames_and_a_day_each(shared_data, tmp_path):
    run("edge-capture", "--dry-run", shared_data / "banana", "--report", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert html.count("<article") == 6 and 'alt="Photo' in html
    assert "thermal_false_colour.jpg" in html


def test_raw_counts_are_not_shown_as_degrees(tmp_path):
    db = stored_bench(plants=4, days=2)
    counts = Thermal(np.arange(4800, dtype=np.float32).reshape(60, 80), celsius=False)
    db.execute(
        "UPDATE pictures SET photo = ?, thermal = ?", thumbnails(PlantFrames(thermal=counts))
    )
    html = written(db, tmp_path)
    assert "Raw counts" in html and 'class="scale"' not in html


def test_even_pure_noise_for_a_long_time_stays_within_a_plants_share_of_15_mb(tmp_path):
    db, random = stored_bench(plants=8, days=40), np.random.default_rng(0)
    photo = random.integers(0, 255, (224, 224, 3), np.uint8)
    thermal = Thermal(random.uniform(20, 40, (96, 96)).astype(np.float32))
    frames = PlantFrames(photo, photo[..., 0] > 200, thermal, thermal.values > 38)
    db.execute("UPDATE pictures SET photo = ?, thermal = ?", thumbnails(frames))
    assert len(written(db, tmp_path)) < 8 * 15e6 / 120


def test_on_a_large_bench_the_urgent_plants_keep_their_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(plant_view, "PLANTS_IN_FULL", 2)
    monkeypatch.setattr(plant_view, "PLANTS_WITH_PICTURES", 5)
    articles = written(stored_bench(), tmp_path).split("<article")[1:]
    assert [article.count("<img") for article in articles] == [11] * 2 + [2] * 3 + [0] * 7
    assert all("<svg" in article for article in articles)
