"""usage: VFLOW=PROGRAM check.py [unittest's arguments]

Uses the report in Chromium, with the mouse and the keyboard.
"""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from browser import LAPTOP, PHONE, await_pictures, chromium, resize
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait
from week import STREET, make_week

VFLOW = Path(os.environ["VFLOW"]).resolve()
MARKUP = "</script><img src=x onerror=alert(1)><!--"
ODD_NAME = b"#?%41 \"'<b>&amp;\\:\n\xff"


def vflow(*arguments: str | Path, status: int = 0) -> None:
    done = subprocess.run([VFLOW, "--device", "cpu", "--size", "320x180", *arguments], capture_output=True)
    assert done.returncode == status, done.stderr


class Page(unittest.TestCase):
    work: Path
    driver: Any
    rows: list[dict[str, str]]

    @classmethod
    def setUpClass(cls: type["Page"]) -> None:
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.driver = stack.enter_context(chromium())
        cls.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "America/Los_Angeles"})
        make_week(VFLOW, cls.work, ["door", "yard"], days=2, events=600, size="320x180")
        tables = sorted(cls.work.glob("out/*/*/*/events.csv"))
        rows = [row for table in tables for row in csv.DictReader(table.read_text().splitlines())]
        cls.rows = sorted(rows, key=lambda row: row["start_at"])

    def tearDown(self) -> None:
        self.assertEqual(self.driver.get_log("browser"), [])

    def open(self, folder: str, size: tuple[int, int] = LAPTOP) -> None:
        resize(self.driver, size)
        self.driver.get("about:blank")
        self.driver.get((self.work / folder / "index.html").as_uri())

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return list(self.driver.execute_script(script, selector))

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def wait_for(self, expression: str) -> None:
        WebDriverWait(self.driver, 60, 0.05).until(lambda driver: driver.execute_script(f"return {expression}"))

    def assert_plays(self) -> None:
        self.wait_for("document.querySelector('video')?.currentTime > 0 && document.querySelector('video').videoWidth")

    def assert_shows(self, test: Callable[[dict[str, str]], bool]) -> None:
        rows = [row for row in self.rows if test(row)]
        self.assertEqual(self.texts("#event-count"), [str(len(rows))])
        self.assertEqual(self.texts("#grid .card b")[0], rows[0]["start_at"][11:19])

    def test_filters_combine_and_survive_reloading(self) -> None:
        self.open("out")
        self.assert_shows(lambda row: True)
        self.assertEqual(self.texts("#grid h2")[0][:15], "Mon 13 May 2024")
        self.assertEqual(len(self.texts(".track")), 4)
        tests: list[Callable[[dict[str, str]], bool]] = []
        steps: list[tuple[str, str, Callable[[dict[str, str]], bool]]] = [
            ("camera", "yard", lambda row: "/yard/" in row["input"]),
            ("day", "2024-05-14", lambda row: row["start_at"].startswith("2024-05-14")),
            ("region", "door", lambda row: row["region"] == "door"),
            ("label", "person", lambda row: row["labels"] == "person"),
            ("size", "0.01", lambda row: float(row["peak"]) >= 0.01),
            ("seconds", "5", lambda row: float(row["end"]) - float(row["start"]) >= 5),
        ]
        for name, value, test in steps:
            Select(self.find(f"[name={name}]")).select_by_value(value)
            tests.append(test)
            self.assert_shows(lambda row: all(each(row) for each in tests))
        self.driver.refresh()
        self.assert_shows(lambda row: all(each(row) for each in tests))

        self.find("#clear").click()
        self.find("[name=from]").send_keys("22")
        self.find("[name=to]").send_keys("6:00")
        self.assert_shows(lambda row: not "06" <= row["start_at"][11:13] < "22")

    def test_rejected_events_and_crossings_are_counted_apart(self) -> None:
        self.open("out")
        crossings = "".join(table.read_text() for table in self.work.glob("out/door/*/*/crossings.csv"))
        sides = [str(crossings.count(f",{side},")) for side in ("left", "right")]
        self.assertEqual(self.texts("#counts tbody td")[:2], sides)
        self.find("#rejected-count").click()
        count = len({row["input"] for row in self.rows})
        self.assertEqual(self.texts("#shown"), [f"{count} events"])
        self.find("#grid .card").click()
        self.assertIn("no clip", self.find("#notice").text)

    def test_the_keyboard_reaches_every_event(self) -> None:
        self.open("out")
        self.assertLess(len(self.texts(".card")), 60)
        self.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_DOWN, Keys.TAB, Keys.ENTER)
        self.assertEqual(self.texts("#position"), ["7 of 600"])
        self.assert_plays()
        self.press(Keys.SPACE)
        self.wait_for("document.querySelector('video').paused")
        self.press(Keys.ARROW_RIGHT, Keys.ESCAPE)
        self.wait_for("document.activeElement.dataset.index === '7'")
        self.press(Keys.END, Keys.ENTER)
        self.assertIn(self.rows[-1]["start_at"][11:19], self.find("#playing").text)
        self.press(Keys.ESCAPE)
        self.wait_for("!document.querySelector('video')")
        self.assertLess(len(self.texts(".card")), 60)
        self.press("/", "y")
        self.assert_shows(lambda row: "/yard/" in row["input"])

    def test_the_timeline_zooms_and_plays(self) -> None:
        self.open("out")
        canvas = self.find(".track canvas")
        ActionChains(self.driver).click_and_hold(canvas).move_by_offset(
            canvas.size["width"] // 4, 0
        ).release().perform()
        self.assertIn(self.find("[name=from]").get_property("value")[:4], ("11:5", "12:0"))
        self.assertIn(self.find("[name=to]").get_property("value")[:4], ("17:5", "18:0"))
        row = next(row for row in self.rows if "/door/" in row["input"])
        self.find("#clear").click()
        self.find("[name=from]").send_keys(row["start_at"][11:19])
        self.find("[name=to]").send_keys(row["end_at"][11:19])
        self.find(".track canvas").click()
        self.assertIn(row["start_at"][11:19], self.find("#playing").text)

    def test_the_player_goes_on_to_the_next_event(self) -> None:
        self.open("out")
        self.find("#grid .card").click()
        self.find("#continue").click()
        Select(self.find("#speed")).select_by_value("8")
        self.wait_for("!document.getElementById('position').textContent.startsWith('1 ')")

    def test_it_fits_a_phone(self) -> None:
        self.open("out", PHONE)
        self.find("#more").click()
        self.assertTrue(self.find("[name=camera]").is_displayed())
        self.assertEqual(self.driver.execute_script("return document.documentElement.scrollWidth"), PHONE[0])

    def test_names_stay_text_and_links_survive_a_move(self) -> None:
        name = os.fsdecode(ODD_NAME)
        camera = self.work / "odd" / name
        camera.mkdir(parents=True)
        shutil.copy(STREET, camera / f"{name}.mp4")
        (camera / "<i>.mp4").write_text("no video")
        shutil.copy(STREET.with_name("scene.mp4"), camera.parent / "__proto__.mp4")
        vflow(camera.parent, "--end", "4", "--motion", self.work / "first", status=3)
        table = self.work / "first" / name / name / "events.csv"
        [row] = csv.DictReader(table.read_text().splitlines(keepends=True))
        with table.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(row), lineterminator="\n")
            writer.writeheader()
            writer.writerow(row | {"region": MARKUP, "labels": "'=1;&lt;;constructor"})
        manifest = json.loads(table.with_name("vflow.json").read_text())
        manifest["outputs"]["motion"]["settings"]["require"] = "=1,&lt;,constructor"
        table.with_name("vflow.json").write_text(json.dumps(manifest))
        vflow(STREET, "--shard", "1/2", "--motion", self.work / "first")
        (self.work / "first").rename(self.work / "moved #1")

        self.open("moved #1")
        shown = ODD_NAME.decode(errors="replace")
        self.assertEqual(self.texts("[name=camera] option"), ["All", "odd", f"odd/{shown}"])
        self.assertEqual(self.texts("#problems li > :first-child"), [f"{self.work}/odd/{shown}/<i>.mp4"])
        Select(self.find("[name=camera]")).select_by_index(2)
        self.assertEqual(self.texts("#grid .tag"), ["=1", "&lt;", "constructor", MARKUP])
        await_pictures(self.driver)
        self.assertEqual(self.driver.execute_script("return [...document.images].map((i) => i.naturalWidth)"), [320])
        self.find("#grid .card").click()
        self.assert_plays()

    def test_a_clip_that_does_not_play_is_offered_as_a_file(self) -> None:
        old = self.work / "old.avi"
        subprocess.run(["ffmpeg", "-v", "error", "-t", "4", "-i", STREET, "-c:v", "mjpeg", old], check=True)
        vflow(old, "--motion", self.work / "old")
        self.open("old")
        self.find("#grid .card").click()
        self.wait_for("!document.getElementById('notice').hidden")
        self.assertEqual(self.texts("#notice bdi"), ["event_0001.mkv"])
        self.assertEqual(self.find("#clip-file").get_property("href"), (self.work / "old/event_0001.mkv").as_uri())
        self.assertTrue(self.find("#clip-file").is_displayed() and self.find("#screen img").is_displayed())

    def test_an_input_without_events_is_named(self) -> None:
        vflow(STREET, "--end", "0.5", "--motion", self.work / "quiet")
        self.open("quiet")
        self.assertEqual(self.find("#nothing").text, "There are no events.")
        self.assertEqual(self.find("#quiet li").text, str(STREET))

    def test_a_joined_recording_runs_past_midnight(self) -> None:
        door = self.work / "door"
        door.mkdir()
        # The first event lasts from 1.2 s to 6.4 s.
        for name, start, seconds in (
            ("2024-05-17_235956", 0, 4),
            ("2024-05-18_000000", 4, 4),
            ("2024-05-18_000004", 8, 1),
        ):
            cut = ["-ss", str(start), "-t", str(seconds), "-i", str(STREET)]
            subprocess.run(["ffmpeg", "-v", "error", *cut, door / f"{name}.mp4"], check=True)
        vflow(door, "--join", "--motion", self.work / "joined")
        self.open("joined")
        self.assertEqual(self.texts(".track button"), ["Fri 17 Maydoor1", "Sat 18 Maydoor1"])
        self.assertEqual(self.texts("#quiet li"), [str(door / "2024-05-18_000004.mp4")])
        Select(self.find("[name=day]")).select_by_value("2024-05-18")
        self.assertEqual(self.texts("#grid .card b"), ["23:59:57"])


if __name__ == "__main__":
    unittest.main()
