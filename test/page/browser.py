"""Debian's Chromium, without a screen."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

LAPTOP = (1366, 768)
PHONE = (390, 844)


@contextmanager
def chromium() -> Iterator[Any]:
    options = webdriver.ChromeOptions()
    # The sandbox does not start for root, and only vflow's own page is opened.
    for argument in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--mute-audio"):
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    try:
        resize(driver, LAPTOP)
        yield driver
    finally:
        driver.quit()


def resize(driver: Any, size: tuple[int, int]) -> None:
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def await_pictures(driver: Any) -> None:
    """Until the stills that are in view have been drawn."""
    driver.execute_async_script("""
        const isInView = (box) => box.bottom > 0 && box.top < innerHeight;
        const images = [...document.images].filter((image) => isInView(image.parentElement.getBoundingClientRect()));
        const loaded = (image) => image.naturalWidth || new Promise((resolve) => (image.onload = resolve));
        Promise.all(images.map(loaded))
            .then(() => Promise.all(images.map((image) => image.decode())))
            .then(() => requestAnimationFrame(() => setTimeout(arguments[0])));
    """)
