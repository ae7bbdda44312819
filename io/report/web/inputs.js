// The inputs that failed, were not read to their end, or had no event.

const INPUTS_AT_A_TIME = 100;
const UNFINISHED = new Map([
  ["partial", "is damaged"],
  ["interrupted", "was interrupted"],
  ["running", "was being read when this page was written, or its run was killed"],
]);

// Each entry has an `input` and perhaps a `note`.
function makeInputList(title, className, entries, isOpen) {
  if (entries.length === 0) return [];
  const list = element("ul");
  const more = element("button", "", "Show more");
  more.onclick = () => {
    const next = entries.slice(list.children.length, list.children.length + INPUTS_AT_A_TIME);
    for (const { input, note } of next)
      list.append(element("li", "", nameElement(input), note && element("bdi", "faint", note)));
    more.hidden = list.children.length === entries.length;
  };
  more.onclick();
  const summary = element("summary", "", `${title} `, element("span", "", formatCount(entries.length)));
  return [Object.assign(element("details", className, summary, list, more), { open: isOpen })];
}

// The files of a joined recording into which an earlier file's event runs on.
function findContinued() {
  const continued = new Set();
  const joined = jobs.filter((job) => job.join).sort((a, b) => byTime(a.begin, b.begin));
  const left = new Map(); // for each camera, the seconds by which its events outlast the files so far
  for (const job of joined) {
    let end = left.get(job.camera) ?? 0;
    if (end > 0) continued.add(job);
    for (const event of job.events ?? []) end = Math.max(end, event.start + event.seconds);
    left.set(job.camera, end - job.recorded);
  }
  return continued;
}

function showInputs(hasRoom) {
  const hasFailed = (job) => Object.hasOwn(failures, job.folder) && failures[job.folder].input === job.input;
  const others = jobs.filter((job) => !hasFailed(job));
  const failed = [...Object.values(failures), ...others.filter((job) => job.state === "failed")]
    .map(({ input, error }) => ({ input, note: error }))
    .sort((a, b) => byName(a.input, b.input));
  // A signal is how a live source ends.
  const hasEnded = (job) => job.state === "ok" || (job.live && ["running", "interrupted"].includes(job.state));
  const unfinished = others
    .filter((job) => UNFINISHED.has(job.state) && !hasEnded(job))
    .map(({ input, state, error }) => ({ input, note: (state === "partial" && error) || UNFINISHED.get(state) }));
  const continued = findContinued();
  const quiet = others
    .filter((job) => hasEnded(job) && !continued.has(job) && (job.events ? job.events.length === 0 : job.live))
    .map((job) => ({ input: job.input, note: job.rejected?.length > 0 && `${job.rejected.length} rejected` }));
  const unlisted = others.filter((job) => job.state === "ok" && !job.events && !job.live);

  const isOpen = (entries) => hasRoom && entries.length <= 8;
  byId("problems").append(
    ...makeInputList("Failed inputs", "bad", failed, isOpen(failed)),
    ...makeInputList("Damaged or unfinished", "bad", unfinished, isOpen(unfinished)),
  );
  byId("quiet").append(
    ...makeInputList("Inputs with no event", "", quiet, hasRoom),
    ...makeInputList("Inputs without events.csv", "", unlisted, false),
  );
}
