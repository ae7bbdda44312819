// Elements, and times as text. Names only ever become text nodes, never markup.

const DAY = 86400;

const byId = (id) => document.getElementById(id);

// element("p", "faint", child, ...). Children that are false or empty are left out.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// A name, whose direction of writing does not affect the text around it.
const nameElement = (text, className) => Object.assign(element("bdi", className, text), { title: text });

const twoDigits = (number) => String(number).padStart(2, "0");
const formatCount = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatShare = (share) => `${(100 * share).toFixed(share < 0.001 ? 2 : share < 0.1 ? 1 : 0)} %`;

// Seconds from 1970 on the camera's own clock, or NaN. The zone is ignored, and all dates are handled
// as if they were UTC, so that the browser's zone changes nothing.
function parseDate(iso) {
  const match = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?/.exec(iso ?? "");
  return match ? Date.parse(`${match[0]}Z`) / 1000 : NaN;
}

const isoDay = (day) => new Date(day * DAY * 1000).toISOString().slice(0, 10);
// "Fri 17 May 2024", and without the year.
const formatDay = (day) => new Date(day * DAY * 1000).toUTCString().slice(0, 16).replace(/, 0?/, " ");
const formatShortDay = (day) => formatDay(day).slice(0, -5);

function formatTime(seconds) {
  const whole = Math.floor(seconds);
  return [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60].map(twoDigits).join(":");
}

// Takes 22, 22:30 and 22:30:15, also with the points or commas of a phone's keypad. NaN otherwise.
function parseTime(text) {
  const match = /^\s*(\d{1,3})(?:[:.,]([0-5]\d?)?(?:[:.,]([0-5]\d?)?)?)?\s*$/.exec(text);
  return match ? 3600 * match[1] + 60 * (match[2] ?? 0) + Number(match[3] ?? 0) : NaN;
}

function formatLength(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${seconds < 10 ? seconds.toFixed(1) : whole} s`;
  const minutes = Math.floor(whole / 60);
  const text = minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return text.replace(/ 0 \w+$/, "");
}

// The list that a map holds for a key, which is made if need be.
function listIn(map, key) {
  if (!map.has(key)) map.set(key, []);
  return map.get(key);
}

const distinct = (values) => [...new Set(values)];
const byName = new Intl.Collator("en", { numeric: true }).compare;
