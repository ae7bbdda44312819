// The form of filters. Its values are kept in the address, so that they survive reloading.

const form = byId("filters");
const FIELDS = ["camera", "region", "label", "day", "from", "to", "size", "seconds"];
const KEPT_FIELDS = [...FIELDS, "list", "order"];
const field = (name) => form.elements.namedItem(name);

const ORDERS = new Map([
  ["newest", (a, b) => (a.day === null) - (b.day === null) || byTime(b, a)],
  ["largest", (a, b) => b.peak - a.peak],
  ["longest", (a, b) => b.seconds - a.seconds],
]);

// A choice that could exclude nothing is hidden.
function offer(name, values, fewest, textOf = (value) => value) {
  const select = field(name);
  select.append(new Option("All", ""));
  for (const value of values) select.append(new Option(textOf(value), value));
  select.parentElement.hidden = values.length < fewest;
}

// Calls onChange at once, and after each change.
function setUpFilters(days, onChange) {
  const all = [...events, ...rejected];
  const named = (values) => distinct(values).filter(Boolean).sort(byName);
  offer("camera", cameras, 2);
  offer("region", named(all.map((event) => event.region)), 1);
  offer("label", named([...all, ...crossings].flatMap((item) => item.labels)), 1);
  offer("day", days.map(isoDay), 2, (iso) => formatDay(Date.parse(iso) / 1000 / DAY));
  byId("lists").hidden = !jobs.some((job) => job.rejected);

  // Browsers send both events for one choice.
  let last;
  const update = () => {
    if (addressOfFilters() === last) return;
    last = addressOfFilters();
    onChange();
    if (last !== location.hash.slice(1)) history.replaceState(null, "", `#${last}`);
  };
  addEventListener("hashchange", readAddress);
  form.addEventListener("input", update);
  form.addEventListener("change", update);
  form.addEventListener("submit", (submission) => submission.preventDefault());
  byId("clear").onclick = () => setFilters(Object.fromEntries(FIELDS.map((name) => [name, ""])));
  byId("more").onclick = ({ target }) =>
    target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") === "false");
  readAddress();
}

function readAddress() {
  const saved = new URLSearchParams(location.hash.slice(1));
  setFilters(Object.fromEntries(KEPT_FIELDS.map((name) => [name, saved.get(name) ?? ""])));
}

function addressOfFilters() {
  const given = KEPT_FIELDS.map((name) => [name, field(name).value]).filter(([, value]) => value);
  return String(new URLSearchParams(given));
}

function setFilters(values) {
  for (const [name, value] of Object.entries(values)) {
    field(name).value = value;
    if (field(name).selectedIndex < 0) field(name).value = ""; // it is not among the choices
  }
  form.dispatchEvent(new Event("change"));
}

// Reads the form, and marks the fields that are in use or make no sense.
function readFilters() {
  const values = Object.fromEntries(KEPT_FIELDS.map((name) => [name, field(name).value]));
  const isSet = FIELDS.some((name) => values[name]);
  for (const name of FIELDS) field(name).classList.toggle("set", values[name] !== "");
  byId("more").classList.toggle("set", isSet);
  byId("clear").disabled = !isSet;
  const timeIn = (name, otherwise) => {
    const time = parseTime(values[name]);
    field(name).setAttribute("aria-invalid", values[name] !== "" && Number.isNaN(time));
    return Number.isNaN(time) ? otherwise : time;
  };
  return {
    ...values,
    day: values.day ? Date.parse(values.day) / 1000 / DAY : null,
    from: timeIn("from", 0),
    to: timeIn("to", Infinity),
    size: Number(values.size),
    seconds: Number(values.seconds),
  };
}

// From 22:00 to 06:00 is the night.
function overlapsHours({ from, to }, start, end) {
  return from <= to ? end >= from && start <= to : end >= from || start <= to;
}

function isInTime(filters, item) {
  if (item.day === null) return filters.day === null && overlapsHours(filters, item.time, item.time + item.seconds);
  let found = false;
  forEachDay(item, (day, start, end) => {
    found ||= (filters.day ?? day) === day && overlapsHours(filters, start, end);
  });
  return found;
}

// For events and crossings alike.
function passes(filters, item) {
  return (
    (!filters.camera || item.job.camera === filters.camera) &&
    (!filters.label || item.labels.includes(filters.label)) &&
    isInTime(filters, item)
  );
}

function filterEvents(filters, list) {
  const kept = list.filter(
    (event) =>
      (!filters.region || event.region === filters.region) &&
      event.peak >= filters.size &&
      event.seconds >= filters.seconds &&
      passes(filters, event),
  );
  return ORDERS.has(filters.order) ? kept.sort(ORDERS.get(filters.order)) : kept;
}
