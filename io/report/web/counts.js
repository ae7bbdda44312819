// How many events and crossings pass the filters.

const MOST_COUNTED_ROWS = 40;

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) for (const key of keysOf(item)) listIn(groups, key).push(item);
  return [...groups].sort(([a], [b]) => byName(a, b));
}

// Each row is a name and its numbers.
function makeTable(headings, rows) {
  const makeRow = ([name, ...numbers]) =>
    element("tr", "", element("th", "", nameElement(name)), ...numbers.map((n) => element("td", "", formatCount(n))));
  const left = rows.length - MOST_COUNTED_ROWS;
  return element(
    "table", "",
    element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...rows.slice(0, MOST_COUNTED_ROWS).map(makeRow)),
    left > 0 && element("tfoot", "faint", element("tr", "", element("th", "", `and ${formatCount(left)} more`))),
  );
}

// Bars for the hours of the day, if the items fall into several.
function makeHours(items, noun) {
  const counts = new Array(24).fill(0);
  for (const item of items) if (item.day !== null) counts[Math.floor(item.time / 3600)]++;
  if (counts.filter(Boolean).length < 2) return [];
  const bars = counts.map((count, hour) =>
    Object.assign(element("div"), {
      title: `${twoDigits(hour)}:00 – ${twoDigits(hour + 1)}:00: ${counted(count, noun)}`,
      style: `height: ${(100 * count) / Math.max(...counts)}%`,
    }),
  );
  const marks = [0, 6, 12, 18, 24].map((hour) => element("span", "", `${hour} h`));
  return [element("div", "hours", ...bars), element("div", "hour-marks faint", ...marks)];
}

function countEvents(shown) {
  const tables = [
    ["Camera", (event) => [event.job.camera]],
    ["Region", (event) => (event.region ? [event.region] : [])],
    ["Label", (event) => event.labels],
  ].map(([heading, keysOf]) => {
    const rows = groupBy(shown, keysOf).map(([name, group]) => [name, group.length]);
    return rows.length > 0 && makeTable([heading, "Events"], rows);
  });
  return [element("h3", "", counted(shown.length, "event")), ...makeHours(shown, "event"), ...tables.filter(Boolean)];
}

function countLine(camera, line, shown) {
  const sides = (group) => ["left", "right"].map((side) => group.filter((c) => c.direction === side).length);
  const rows = groupBy(shown, (crossing) => crossing.labels).map(([label, group]) => [label, ...sides(group)]);
  return [
    element(
      "h3", "",
      `${counted(shown.length, "crossing")} of `, nameElement(line),
      cameras.length > 1 && element("span", "faint", " · ", nameElement(camera)),
    ),
    ...makeHours(shown, "crossing"),
    makeTable(["", "Left", "Right"], [["All", ...sides(shown)], ...rows]),
  ];
}

function showCounts(shownEvents, shownCrossings) {
  const lines = groupBy(shownCrossings, (crossing) => [crossing.job.camera]).flatMap(([camera, ofCamera]) =>
    groupBy(ofCamera, (crossing) => [crossing.line]).flatMap(([line, group]) => countLine(camera, line, group)),
  );
  const none = lines.length === 0 && jobs.some((job) => job.crossings) ? [element("h3", "", "0 crossings")] : [];
  byId("counts").lastElementChild.replaceChildren(...lines, ...none, ...countEvents(shownEvents));
}
