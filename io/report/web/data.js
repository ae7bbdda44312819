// The results that page.c has put into the page, as jobs, events and crossings.
//
// Events and crossings have a `day`, counted from 1970, and a `time` in seconds from its midnight.
// Without a clock the day is null, and the time is the input's own.

const results = JSON.parse(byId("results").textContent);
const failures = JSON.parse(byId("failures").textContent);
const jobs = results.jobs;

function momentOf(date, ownTime) {
  if (Number.isNaN(date)) return { day: null, time: Number(ownTime) || 0 };
  const day = Math.floor(date / DAY);
  return { day, time: date - day * DAY };
}

// Semicolons separate the labels, but those that --require names may also hold some.
function splitLabels(cell, required) {
  const labels = [];
  for (let rest = cell; rest; ) {
    const label = required.find((name) => `${rest};`.startsWith(`${name};`)) ?? rest.split(";", 1)[0];
    labels.push(label);
    rest = rest.slice(label.length + 1);
  }
  return labels;
}

function eventOf(job, [input, id, region, start, end, startAt, endAt, peak, labels, still, clip]) {
  const linkTo = (name) => name && job.folder + encodeURIComponent(name);
  const { day, time } = momentOf(parseDate(startAt), start);
  return {
    job, input, id, region, day, time,
    // An event that runs on into another file may end at an earlier time in that one.
    seconds: Math.max(end - start || 0, parseDate(endAt) - parseDate(startAt) || 0, 0),
    start: Number(start) || 0,
    peak: Number(peak) || 0,
    labels: splitLabels(labels, job.required),
    still: linkTo(still),
    clip: linkTo(clip),
  };
}

function crossingOf(job, [line, direction, label, time, at]) {
  return { job, line, direction, labels: label ? [label] : [], seconds: 0, ...momentOf(parseDate(at), time) };
}

// By the cameras' clocks. Those without one follow, input by input.
function byTime(a, b) {
  if (a.day === null || b.day === null)
    return (a.day === null) - (b.day === null) || a.job.index - b.job.index || a.time - b.time;
  return a.day - b.day || a.time - b.time;
}

// A live source's runs. One that is under way, or was killed, reaches as far as its last event.
function connectionsOf(job) {
  const runs = [...(job.connections ?? []), job].filter((run) => run.start_at);
  const ofJob = [...(job.events ?? []), ...(job.rejected ?? [])];
  return runs.map((run, i) => {
    const start = parseDate(run.start_at);
    const next = runs[i + 1] ? parseDate(runs[i + 1].start_at) : Infinity;
    const reach = (seconds, event) => {
      const at = event.day * DAY + event.time;
      return at < next ? Math.max(seconds, at + event.seconds - start) : seconds;
    };
    return { ...momentOf(start), seconds: run.seconds ?? ofJob.reduce(reach, 0) };
  });
}

jobs.forEach((job, index) => {
  job.index = index;
  job.begin = { job, ...momentOf(parseDate(job.start_at) + (job.start ?? 0), job.start) };
  job.required = (job.require ?? "").split(",").filter((name) => name.includes(";"));
  job.events = job.events?.map((cells) => eventOf(job, cells));
  job.rejected = job.rejected?.map((cells) => eventOf(job, cells));
  job.spans = job.live ? connectionsOf(job) : [{ ...job.begin, seconds: job.seconds ?? 0 }];
  job.recorded = job.spans.reduce((sum, span) => sum + span.seconds, 0);
});

const events = jobs.flatMap((job) => job.events ?? []).sort(byTime);
const rejected = jobs.flatMap((job) => job.rejected ?? []).sort(byTime);
const crossings = jobs.flatMap((job) => job.crossings?.map((cells) => crossingOf(job, cells)) ?? []);
const cameras = distinct(jobs.map((job) => job.camera)).sort(byName);

// What tells an input without a clock from the others.
function sourceOf(job, input) {
  const file = input.replace(/.*\/(?=.)/s, "");
  return job.live ? job.camera : cameras.length > 1 ? `${job.camera}/${file}` : file;
}

const placeOf = (event) => (event.day === null ? sourceOf(event.job, event.input) : event.job.camera);

// Calls visit(day, start, end) for each day that a span touches, with times from that midnight.
function forEachDay({ day, time, seconds }, visit) {
  const MOST_DAYS = 3660;
  for (let i = 0; i === 0 || (i < MOST_DAYS && i * DAY < time + seconds); i++)
    visit(day + i, time - i * DAY, time + seconds - i * DAY);
}
