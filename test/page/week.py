"""Makes up the stored results of a week, out of those of samples/street.mp4."""

import csv
import json
import os
import random
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

STREET = Path(__file__).resolve().parents[2] / "samples/street.mp4"
FIRST_DAY = datetime(2024, 5, 13)
HOUR = 3600
EVENT_COLUMNS = "input,id,region,start,end,first_frame,last_frame,peak,labels,still,clip,start_at,end_at".split(",")
CROSSING_COLUMNS = "input,line,frame,time,track,label,direction,at".split(",")


def write_table(path: Path, columns: list[str], rows: list[dict[str, object]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_job(folder: Path, name: str, start: datetime, count: int, real: Path, rng: random.Random) -> None:
    """An hour with so many events, one rejected event, and a crossing for each."""

    def at(seconds: float) -> str:
        return (start + timedelta(seconds=seconds)).isoformat(timespec="milliseconds") + "+09:00"

    folder.mkdir(parents=True)
    samples = sorted(real.glob("event_*.png"))
    events: list[dict[str, object]] = []
    crossings: list[dict[str, object]] = []
    for number, time in enumerate(sorted(rng.uniform(0, HOUR - 60) for _ in range(count)), 1):
        end, label, sample = time + rng.uniform(1, 30), rng.choice(["person", "person", "car"]), rng.choice(samples)
        still, clip = f"event_{number:04}.png", f"event_{number:04}.mp4"
        os.link(sample, folder / still)
        os.link(sample.with_suffix(".mp4"), folder / clip)
        cells = (name, number, rng.choice(["door", "path"]), time, end, int(time), int(end), rng.random() ** 3 / 4)
        events.append(dict(zip(EVENT_COLUMNS, (*cells, label, still, clip, at(time), at(end)), strict=True)))
        crossing = (name, "gate", int(time), time, number, label, rng.choice(["left", "right"]), at(time))
        crossings.append(dict(zip(CROSSING_COLUMNS, crossing, strict=True)))
    write_table(folder / "events.csv", EVENT_COLUMNS, events)
    write_table(
        folder / "rejected.csv", EVENT_COLUMNS, [e | {"labels": "", "still": "", "clip": ""} for e in events[:1]]
    )
    write_table(folder / "crossings.csv", CROSSING_COLUMNS, crossings)

    manifest = json.loads((real / "vflow.json").read_text())
    manifest["inputs"] = [{"name": name, "path": f"/{name}"}]
    manifest["files"] = [{"output": "motion", "name": f"{stem}.csv"} for stem in ("events", "rejected", "crossings")]
    manifest["outputs"]["motion"] |= {"input": name, "path": f"/{name}", "start_at": at(0), "seconds": HOUR}
    (folder / "vflow.json").write_text(json.dumps(manifest, indent=2))


def make_week(vflow: Path, work: Path, cameras: list[str], days: int, events: int, size: str) -> list[str | Path]:
    """Fills work/out, and returns the command that writes its page again."""
    real, out = work / "real", work / "out"
    subprocess.run([vflow, STREET, "--device", "cpu", "--size", size, "--motion", real], check=True)
    rng = random.Random(1)
    # The recorders are off from 03:00 to 04:00, and most happens by day.
    hours = [(c, FIRST_DAY + timedelta(d, hours=h)) for c in cameras for d in range(days) for h in range(24) if h != 3]
    chosen = rng.choices(range(len(hours)), [8 if 7 <= start.hour < 20 else 1 for _, start in hours], k=events)
    for index, (camera, start) in enumerate(hours):
        place = f"{camera}/{start:%Y-%m-%d/%H%M%S}"
        write_job(out / place, f"cctv/{place}.mp4", start, chosen.count(index), real, rng)

    # A shard without jobs only writes what sums up the others.
    command: list[str | Path] = [vflow, STREET, "--root", STREET.parent, "--shard", "1/2", "--motion", out, "--quiet"]
    subprocess.run(command, check=True)
    return command
