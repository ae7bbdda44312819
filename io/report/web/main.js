// Puts the parts together.

const days = distinct(tracks.map((track) => track.day)).filter((day) => day !== null);

function showOverview() {
  const recorded = jobs.reduce((sum, job) => sum + job.recorded, 0);
  const parts = [
    counted(events.length, "event"),
    cameras.length > 1 && counted(cameras.length, "camera"),
    jobs.length === 1 ? jobs[0].input : counted(jobs.length, "input"),
    recorded > 0 && `${formatLength(recorded)} recorded`,
    days.length > 0 && distinct([days[0], days.at(-1)]).map(formatDay).join(" to "),
  ];
  byId("overview").replaceChildren(...parts.filter(Boolean).flatMap((text) => [" · ", nameElement(text)]).slice(1));
  if (results.reel) Object.assign(byId("reel"), { href: results.reel, hidden: false });
}

function show() {
  const filters = readFilters();
  const [kept, turnedDown] = [events, rejected].map((list) => filterEvents(filters, list));
  const [shown, all] = filters.list ? [turnedDown, rejected] : [kept, events];
  byId("event-count").textContent = formatCount(kept.length);
  byId("rejected-count").textContent = formatCount(turnedDown.length);
  const part = shown.length < all.length ? `${formatCount(shown.length)} of ` : "";
  byId("shown").value = part + counted(all.length, "event");
  byId("nothing").hidden = shown.length > 0;
  byId("nothing").textContent = all.length > 0 ? "No event passes these filters." : "There are no events.";
  showCounts(shown, crossings.filter((crossing) => passes(filters, crossing)));
  showTimeline(filters, shown, {
    play: (event) => play(shown.indexOf(event)),
    reveal: (event) => focusCard(shown.indexOf(event)),
  });
  showGrid(shown, filters.order === "" || filters.order === "newest");
}

function focusFilters() {
  byId("more").setAttribute("aria-expanded", true);
  byId("fields").querySelector("label:not([hidden]) > *").focus();
  return true;
}

// Returns whether the key was used. A field keeps all but those that leave it.
function takeKey(key, focused) {
  if (player.open) return !focused.matches("select") && controlPlayer(key);
  if (!focused.matches("select, input")) return key === "/" ? focusFilters() : moveInGrid(key);
  const leaves = key === "Escape" || (key === "Enter" && focused.matches("input"));
  if (leaves) focusCard(firstVisibleCard());
  return leaves;
}

function onKey(press) {
  if (!press.ctrlKey && !press.altKey && !press.metaKey && takeKey(press.key, document.activeElement))
    press.preventDefault();
}

// With a modifier, a click opens the file as any link does.
function onGridClick(click) {
  const card = click.target.closest(".card");
  if (!card || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  play(Number(card.dataset.index));
}

// A phone's height changes as it scrolls, which must not rebuild the page.
function followWidth() {
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth === width) return gridRows.update();
    width = innerWidth;
    show();
  });
}

const hasRoom = getComputedStyle(byId("more")).display === "none";
byId("counts").open = hasRoom;
showOverview();
showInputs(hasRoom);
setUpFilters(days, () => {
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  show();
});
setUpPlayer();
followWidth();
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--filters", `${form.offsetHeight}px`);
}).observe(form);
addEventListener("keydown", onKey);
byId("grid").addEventListener("click", onGridClick);
byId("skip").onclick = (click) => (click.preventDefault(), focusCard(0));
byId("columns").addEventListener("toggle", () => gridRows.update(), true);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
