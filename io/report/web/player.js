// Plays the events of the grid, one at a time.

const player = byId("player");
let playing = 0; // an index into the grid's events

const currentVideo = () => byId("screen").querySelector("video");

// A video that is only taken out of the document would go on loading.
function clearScreen() {
  const video = currentVideo();
  if (video) {
    video.onerror = video.onloadedmetadata = null;
    video.removeAttribute("src");
    video.load();
  }
  byId("screen").replaceChildren();
}

// A link as a path below the page's folder. Its bytes need not be UTF-8.
function pathOf(link) {
  const byteOf = (part) => (part.length > 1 ? parseInt(part.slice(1), 16) : part.charCodeAt(0));
  return new TextDecoder().decode(Uint8Array.from(link.match(/%..|./g), byteOf));
}

function showStill(event, ...notice) {
  clearScreen();
  if (event.still) byId("screen").append(Object.assign(new Image(), { src: event.still, alt: "The event's still" }));
  byId("notice").replaceChildren(...notice);
  byId("notice").hidden = false;
  byId("clip-file").classList.add("primary");
}

function showClip(event) {
  const video = Object.assign(element("video"), { controls: true, playsInline: true });
  const offerFile = () =>
    showStill(event, "This browser cannot play the clip. Open it in a video player: ", nameElement(pathOf(event.clip)));
  video.onerror = offerFile;
  // A browser that knows only the audio's codec plays that alone.
  video.onloadedmetadata = () => video.videoWidth || offerFile();
  video.onended = () => byId("continue").checked && play(playing + 1);
  if (event.still) video.poster = event.still;
  video.defaultPlaybackRate = byId("speed").value;
  video.src = event.clip;
  byId("screen").append(video);
  // Some browsers start only silent videos by themselves. onerror tells of a bad clip.
  video
    .play()
    .catch(({ name }) => name === "NotAllowedError" && Object.assign(video, { muted: true }).play())
    .catch(() => {});
}

function describe(event) {
  const when = formatTime(event.time);
  const day = event.day === null ? "" : `${formatDay(event.day)}, `;
  byId("playing").replaceChildren(`${day}${when} · `, nameElement(placeOf(event)));
  const names = [event.region, ...event.labels].filter(Boolean);
  byId("about").replaceChildren(
    ...names.flatMap((name) => [nameElement(name), " · "]),
    `${formatLength(event.seconds)} · ${formatShare(event.peak)} of the picture · event ${event.id} of `,
    nameElement(event.input),
    event.day === null ? "" : `, at ${formatTime(event.start)}`,
  );
}

function play(index) {
  const event = grid.events[index];
  if (!event) return;
  playing = index;
  if (!player.open) player.showModal();
  byId("screen").focus();
  clearScreen();
  describe(event);
  byId("position").textContent = `${formatCount(index + 1)} of ${formatCount(grid.events.length)}`;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === grid.events.length - 1;
  Object.assign(byId("still-file"), { href: event.still, hidden: !event.still });
  Object.assign(byId("clip-file"), { href: event.clip, hidden: !event.clip, className: "button" });
  byId("notice").hidden = true;
  if (event.clip) showClip(event);
  else showStill(event, "This event has no clip.");
}

// Returns whether the key is one of the player's. The video's own controls keep theirs.
function controlPlayer(key) {
  const video = currentVideo();
  if (document.activeElement === video) return false;
  if (key === "ArrowLeft" || key === "ArrowRight") play(playing + (key === "ArrowLeft" ? -1 : 1));
  else if (key !== " " || !video || document.activeElement !== byId("screen")) return false;
  else if (video.paused) video.play().catch(() => {});
  else video.pause();
  return true;
}

function setUpPlayer() {
  byId("previous").onclick = () => play(playing - 1);
  byId("next").onclick = () => play(playing + 1);
  byId("close").onclick = () => player.close();
  byId("speed").onchange = ({ target }) => {
    if (currentVideo()) currentVideo().playbackRate = target.value;
  };
  player.addEventListener("click", ({ target }) => target === player && player.close());
  player.onclose = () => {
    if (player.open) return; // it was opened again before this event came
    clearScreen();
    focusCard(playing);
  };
}
