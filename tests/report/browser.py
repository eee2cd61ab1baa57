"""A real Chromium, as a phone or a desktop."""

import os
import shutil

from selenium import webdriver

PHONE, DESKTOP = (375, 760), (1280, 860)


def installed():
    return shutil.which("chromium") and shutil.which("chromedriver")


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for switch in ("--headless=new", "--disable-gpu", "--disable-dev-shm-usage"):
        options.add_argument(switch)
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:  # Chromium's sandbox refuses to run as root
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def show(browser, address, size=PHONE, density=1):
    width, height = size
    screen = {"width": width, "height": height, "deviceScaleFactor": density, "mobile": width < 600}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(address)
