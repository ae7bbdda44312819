// A track for each camera and day, and for each input without a clock: what was recorded, and the
// events. Tracks with a clock share one axis.

const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600];
const trackRows = new VisibleRows(byId("tracks"), byId("tracks-view"));

// Each has lists of { start, end, event }, in seconds on its own axis.
function makeTracks() {
  const found = new Map();
  const add = (list, job, item, event) => {
    const addTo = (day, start, end) => {
      const key = day === null ? job : `${day} ${job.camera}`;
      if (!found.has(key)) found.set(key, { job, day, recorded: [], events: [], rejected: [] });
      found.get(key)[list].push({ start, end, event });
    };
    if (item.day === null) addTo(null, item.time, item.time + item.seconds);
    else forEachDay(item, addTo);
  };
  for (const job of jobs) {
    for (const span of job.spans) if (span.seconds > 0) add("recorded", job, span);
    for (const list of ["events", "rejected"]) for (const event of job[list] ?? []) add(list, job, event, event);
  }
  return [...found.values()].sort((a, b) =>
    a.day === null || b.day === null
      ? (a.day === null) - (b.day === null) || a.job.index - b.job.index
      : a.day - b.day || byName(a.job.camera, b.job.camera),
  );
}

const tracks = makeTracks();

// The times that the tracks cover, or those that the filters ask for.
function rangeOf(shown, filters) {
  let start = Infinity;
  let end = 0;
  for (const track of shown)
    for (const spans of [track.recorded, track.events, track.rejected])
      for (const span of spans) {
        start = Math.min(start, track.day === null ? 0 : Math.max(span.start, 0));
        end = Math.max(end, track.day === null ? span.end : Math.min(span.end, DAY));
      }
  if (end - start > DAY / 2 && shown[0].day !== null) [start, end] = [0, DAY];
  if (filters.from <= filters.to) {
    start = filters.from || Math.min(start, filters.to);
    end = filters.to === Infinity ? end : filters.to;
  }
  return { start, end: Math.max(end, start + 1) };
}

const shareOf = (range, time) => (time - range.start) / (range.end - range.start);

function ticksOf(range, width) {
  const PIXELS_APART = 64;
  const least = ((range.end - range.start) * PIXELS_APART) / width;
  const step = TICK_STEPS.find((seconds) => seconds >= least) ?? Math.ceil(least / 3600) * 3600;
  const ticks = [];
  for (let time = Math.ceil(range.start / step) * step; time < range.end; time += step)
    ticks.push({ share: shareOf(range, time), text: formatTime(time).slice(0, step < 60 ? undefined : -3) });
  return ticks;
}

function drawTrack(canvas, track, range, view) {
  // The canvas is one row of pixels, which is quicker to keep off the GPU.
  const width = (canvas.width = Math.round(view.width * devicePixelRatio));
  canvas.height = 1;
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const fill = (spans, colour, fewestPixels) => {
    context.fillStyle = view.style.getPropertyValue(colour);
    for (const { start, end } of spans) {
      const left = Math.floor(width * shareOf(range, start));
      const pixels = Math.max(Math.ceil(width * shareOf(range, end)) - left, fewestPixels * devicePixelRatio);
      if (start <= range.end) context.fillRect(Math.min(left, width - fewestPixels), 0, pixels, 1);
    }
  };
  fill(track.recorded, "--recorded", 1);
  fill(track[view.list], "--excluded", 2);
  fill(track[view.list].filter((span) => view.shown.has(span.event)), "--accent", 2);
}

function nearestEvent(track, range, view, share) {
  const REACH_PIXELS = 12;
  let best = { pixels: REACH_PIXELS };
  for (const { start, end, event } of track[view.list]) {
    const pixels = view.width * Math.max(shareOf(range, start) - share, share - shareOf(range, end), 0);
    if (pixels < best.pixels && view.shown.has(event)) best = { pixels, event };
  }
  return best.event;
}

function showPreview(event, x, y) {
  const preview = byId("preview");
  preview.hidden = !event;
  if (!event) return;
  if (preview.event !== event) preview.replaceChildren(makeCard(event));
  preview.event = event;
  preview.style.left = `${Math.max(Math.min(x - 120, innerWidth - 260), 4)}px`;
  preview.style.top = `${y + 8}px`;
}

// Pointing shows an event, a click plays it, and dragging sets the filters' times.
function followPointer(canvas, track, range, view) {
  const DRAG_PIXELS = 6;
  const selection = Object.assign(element("div"), { id: "selection" });
  const shareAt = ({ clientX }) =>
    Math.min(Math.max((clientX - canvas.getBoundingClientRect().left) / view.width, 0), 1);
  const timeAt = (share) => range.start + share * (range.end - range.start);
  let pressed = null;
  const isDrag = (share) => pressed !== null && Math.abs(share - pressed) * view.width >= DRAG_PIXELS;
  const release = () => {
    pressed = null;
    selection.remove();
    showPreview();
  };
  canvas.onpointerdown = (pointer) => {
    if (pointer.button !== 0) return;
    pressed = shareAt(pointer);
    canvas.setPointerCapture(pointer.pointerId);
  };
  canvas.onpointermove = (pointer) => {
    const share = shareAt(pointer);
    const pointed = pressed === null && nearestEvent(track, range, view, share);
    showPreview(pointed, pointer.clientX, canvas.getBoundingClientRect().bottom);
    canvas.style.cursor = pointed ? "pointer" : "";
    if (!isDrag(share)) return;
    selection.style.left = `${canvas.offsetLeft + Math.min(share, pressed) * view.width}px`;
    selection.style.width = `${Math.abs(share - pressed) * view.width}px`;
    byId("tracks").append(selection);
  };
  canvas.onpointerup = (pointer) => {
    const share = shareAt(pointer);
    const [from, to] = [Math.min(share, pressed), Math.max(share, pressed)].map(timeAt);
    const event = pressed !== null && nearestEvent(track, range, view, share);
    if (isDrag(share)) setFilters({ from: formatTime(from), to: formatTime(Math.ceil(to)) });
    else if (event) view.play(event);
    release();
  };
  canvas.onpointerleave = canvas.onpointercancel = release;
}

function makeTrack(track, range, view) {
  const { job, day } = track;
  const count = track[view.list].filter((span) => view.shown.has(span.event)).length;
  const name = element(
    "button", "",
    day !== null && element("span", "faint", formatShortDay(day)),
    nameElement(day === null ? sourceOf(job, job.input) : job.camera),
    element("span", "faint", formatCount(count)),
  );
  name.tabIndex = -1; // the filters and the arrow keys do the same
  name.onclick = () => {
    const first = track[view.list].find((span) => view.shown.has(span.event));
    if (day === null) return first && view.reveal(first.event);
    const isAlone = field("camera").value === job.camera && field("day").value === isoDay(day);
    setFilters({ camera: isAlone ? "" : job.camera, day: isAlone ? "" : isoDay(day) });
  };
  const canvas = element("canvas", track.recorded.length === 0 && "unknown");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `Timeline with ${counted(count, "event")}`);
  drawTrack(canvas, track, range, view);
  followPointer(canvas, track, range, view);
  const ownAxis = range !== view.range && element("small", "", [range.start, range.end].map(formatTime).join(" – "));
  return element("div", "track", name, canvas, ownAxis);
}

// `actions` has the functions play(event) and reveal(event).
function showTimeline(filters, shownEvents, actions) {
  const shown = tracks.filter(
    (track) => (!filters.camera || track.job.camera === filters.camera) && (filters.day ?? track.day) === track.day,
  );
  byId("timeline").hidden = shown.length === 0;
  if (shown.length === 0) return;
  for (const key of byId("legend").querySelectorAll(".recorded, .gap"))
    key.hidden = shown.every((track) => track.recorded.length === 0);
  const onAxis = shown[0].day === null ? shown : shown.filter((track) => track.day !== null);
  const range = rangeOf(onAxis, filters);
  const probe = element("div", "track");
  byId("tracks").append(probe);
  const height = probe.offsetHeight;
  // With their full height, the tracks have any scroll bar that narrows them.
  byId("tracks").style.height = `${shown.length * height}px`;
  const view = {
    ...actions,
    range,
    list: filters.list || "events",
    shown: new Set(shownEvents),
    style: getComputedStyle(document.documentElement),
    width: byId("axis").clientWidth,
  };
  // Inputs without a clock share the axis only if there are no others.
  const rangeFor = (track) => (track.day === null && shown[0].day !== null ? rangeOf([track], filters) : range);
  trackRows.set(shown.map((track) => ({ height, make: () => makeTrack(track, rangeFor(track), view) })));
  const labels = ticksOf(range, view.width).filter(({ share }) => (1 - share) * view.width > 52);
  byId("axis").replaceChildren(
    ...labels.map(({ share, text }) => Object.assign(element("span", "", text), { style: `left: ${100 * share}%` })),
  );
}
