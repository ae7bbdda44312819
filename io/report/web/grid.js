// The thumbnails of the events that pass the filters.

const STILL_DELAY_MS = 40;
const gridRows = new VisibleRows(byId("grid"), window);
const grid = { events: [], rowOf: [], columns: 1 };

function makePicture(event) {
  const image = event.still && Object.assign(new Image(), { loading: "lazy", decoding: "async", alt: "" });
  if (image) {
    image.onerror = () => image.remove();
    // Stills are whole frames and slow to decode. In a long list, they wait until their card has been
    // drawn and has stayed, so that typing and scrolling do not wait for them.
    const load = () => image.isConnected && (image.src = event.still);
    if (gridRows.isShort) image.src = event.still;
    else requestAnimationFrame(() => setTimeout(load, STILL_DELAY_MS));
  }
  const labels = element("div", "labels", ...event.labels.map((label) => nameElement(label, "tag")));
  return element("div", "picture", image, labels, element("span", "", formatLength(event.seconds)));
}

function makeCard(event, showsDay = false) {
  const place = placeOf(event);
  const caption = element(
    "div", "caption",
    element("div", "", element("b", "", formatTime(event.time)), event.region && nameElement(event.region, "tag")),
    element(
      "div", "faint",
      nameElement(showsDay && event.day !== null ? `${formatShortDay(event.day)} · ${place}` : place),
      Object.assign(element("span", "", formatShare(event.peak)), { title: "Size" }),
    ),
  );
  const card = element("a", "card", makePicture(event), caption);
  card.href = event.clip || event.still || "#";
  return card;
}

function makeCards(first, end, showsDay) {
  const cards = grid.events.slice(first, end).map((event, i) => {
    const card = makeCard(event, showsDay);
    card.dataset.index = first + i;
    return card;
  });
  return element("div", "cards", ...cards);
}

function makeHeading(day, count) {
  const title = day === null ? "Times within each input" : formatDay(day);
  return element("h2", "", title, element("span", "faint", counted(count, "event")));
}

// Events in order of time get a heading for each day.
function showGrid(shown, isByTime) {
  const [HEADING_PIXELS, BORDER_PIXELS, SHORT_LIST] = [48, 2, 120];
  const container = byId("grid");
  const style = getComputedStyle(container);
  const [gap, caption] = ["--gap", "--caption"].map((name) => parseFloat(style.getPropertyValue(name)));
  const width = container.clientWidth;
  const columns = Math.max(Math.floor((width + gap) / ((width < 600 ? 160 : 230) + gap)), 1);
  const cardWidth = (width + gap) / columns - gap - BORDER_PIXELS;
  const height = Math.ceil((cardWidth * 9) / 16) + caption + BORDER_PIXELS + gap;
  container.style.setProperty("--columns", columns);

  const rows = isByTime ? [] : [{ height: gap, make: () => element("div") }];
  Object.assign(grid, { events: shown, rowOf: [], columns });
  for (let start = 0, end = 0; start < shown.length; start = end) {
    const day = shown[start].day;
    while (end < shown.length && (!isByTime || shown[end].day === day)) end++;
    const count = end - start;
    if (isByTime) rows.push({ height: HEADING_PIXELS, make: () => makeHeading(day, count) });
    for (let first = start; first < end; first += columns) {
      const last = Math.min(first + columns, end);
      for (let i = first; i < last; i++) grid.rowOf[i] = rows.length;
      rows.push({ height, first, last, make: () => makeCards(first, last, !isByTime) });
    }
  }
  gridRows.set(rows, shown.length <= SHORT_LIST);
}

function focusCard(index) {
  if (!grid.events[index]) return;
  const row = grid.rowOf[index];
  const card = gridRows.elementOf(row).children[index - gridRows.rows[row].first];
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  gridRows.update();
}

function firstVisibleCard() {
  const top = form.getBoundingClientRect().bottom - byId("grid").getBoundingClientRect().top;
  return gridRows.rows.slice(gridRows.indexAt(top)).find((row) => row.last)?.first ?? 0;
}

// The card in the same column of the next row up or down, or that row's last.
function cardBeside(index, step) {
  const own = gridRows.rows[grid.rowOf[index]];
  const other = gridRows.rows[grid.rowOf[step < 0 ? own.first - 1 : own.last]];
  return other ? Math.min(other.first + index - own.first, other.last - 1) : index;
}

// Returns whether the key is one of the grid's.
function moveInGrid(key) {
  const focused = document.activeElement.dataset.index;
  const index = Number(focused);
  const target = new Map([
    ["ArrowLeft", () => index - 1],
    ["ArrowRight", () => index + 1],
    ["ArrowUp", () => cardBeside(index, -1)],
    ["ArrowDown", () => cardBeside(index, 1)],
    ["Home", () => 0],
    ["End", () => grid.events.length - 1],
  ]).get(key);
  if (!target || grid.events.length === 0) return false;
  focusCard(focused === undefined && key.startsWith("Arrow") ? firstVisibleCard() : target());
  return true;
}
