// Joins the parts of the page, and follows the program's status.

import { readAddress, writeAddress } from "./address.js";
import { fetchStatus } from "./api.js";
import { Camera, clamp } from "./camera.js";
import { CensusPanel } from "./census.js";
import { listenToGestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { Painter } from "./painter.js";
import { Playback } from "./playback.js";
import { showPlayback, showProgress, showStatus, showView } from "./readouts.js";
import { attempt, countText, download, element, elementOf, notify, onClick, reasonOf, sentenceOf, sleep } from "./widgets.js";

/**
 * @import {Status} from "./api.js"
 * @import {Pixel} from "./gestures.js"
 */

/** How often the status is fetched: while a board is being read, and otherwise. */
const LOADING_POLL_MS = 100;
const POLL_MS = 500;
/** An arrow key moves the view by so many pixels, and with Shift by one cell. */
const ARROW_PIXELS = 64;

const canvas = elementOf("canvas", HTMLCanvasElement);
const speed = elementOf("speed", HTMLSelectElement);
const generationField = elementOf("generation", HTMLInputElement);
const help = elementOf("help", HTMLDialogElement);
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

const camera = new Camera(viewHasChanged);
const painter = new Painter(canvas, camera);
const playback = new Playback(camera, redrawSoon);
const inspector = new Inspector(camera, playback, redrawSoon);
const censusPanel = new CensusPanel(camera, playback, inspector);

/** @type {Status | null} */
let status = null;
/** Why the last status could not be fetched. @type {string | null} */
let lostContact = null;
/** @type {Pixel | null} */
let pointer = null;
/** The version of the last board on show, or 0 before the first. */
let lastVersion = 0;
let isRedrawDue = false;

function viewHasChanged() {
  canvas.ariaBusy = "true";
  inspector.viewHasMoved();
  playback.refresh();
  redrawSoon();
}

function redrawSoon() {
  if (!isRedrawDue) requestAnimationFrame(redraw);
  isRedrawDue = true;
}

function redraw() {
  isRedrawDue = false;
  const { board, picture } = playback;
  painter.draw(picture, {
    hasBoard: board !== null,
    board: board?.isBounded ? board.extent : null,
    readShare: board?.isSurveyed ? 1 : (status?.progress ?? 0),
    object: inspector.objectBounds,
    selection: inspector.selection,
  });
  showProgress(status, playback, lostContact);
  showPlayback(playback);
  censusPanel.update();
  if (board) {
    showView(camera, pointer);
    writeAddress(camera, playback.wanted > board.generation ? playback.wanted : null, root.dataset.theme);
  }
}

// The status

/** @param {Status} next */
function takeStatus(next) {
  const { board } = next;
  const needsPicture = lostContact !== null || !playback.board?.isSurveyed;
  if (next.warning && next.warning !== status?.warning) notify(`Warning: ${sentenceOf(next.warning)}`);
  [status, lostContact, playback.board] = [next, null, board];
  showStatus(next);
  if (!board) {
    [playback.picture, playback.isPlaying] = [null, false];
    return;
  }
  camera.keepTo(board);
  if (lastVersion === 0) {
    // The bars have their final height only now.
    resize();
    followAddress();
  } else if (board.version !== lastVersion) {
    notify(`${next.name} has been replaced. This is the new board, at generation ${countText(board.generation)}.`);
    inspector.showObject(null);
    const wasPlaying = playback.isPlaying;
    playback.goTo(board.generation);
    if (wasPlaying) playback.play();
    camera.moveTo(camera.centre, camera.zoom);
  } else if (needsPicture) {
    playback.refresh();
  }
  lastVersion = board.version;
}

async function followStatus() {
  for (;;) {
    try {
      takeStatus(await fetchStatus());
    } catch (error) {
      lostContact = reasonOf(error);
    }
    redrawSoon();
    await sleep(status?.isLoading && !lostContact ? LOADING_POLL_MS : POLL_MS);
  }
}

// The address and the theme

function followAddress() {
  const address = readAddress();
  setTheme(address.theme);
  if (!playback.board) return;
  playback.goTo(address.generation ?? playback.board.generation);
  if (address.camera) camera.moveTo(address.camera.centre, address.camera.zoom);
  else camera.fit(playback.board.extent);
}

const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);

/** @param {string | null | undefined} theme Without one it is the system's. */
function setTheme(theme) {
  if (theme) root.dataset.theme = theme;
  else delete root.dataset.theme;
  painter.setTheme(isDark());
  element("theme").ariaPressed = String(isDark());
  redrawSoon();
}

addEventListener("hashchange", followAddress);
systemIsDark.addEventListener("change", () => setTheme(root.dataset.theme));
onClick("theme", () => setTheme(isDark() ? "light" : "dark"));

// The controls

onClick("play", () => (playback.isPlaying || playback.isFarBehind ? playback.pause() : playback.play()));
onClick("step", () => playback.goTo((playback.isFarBehind ? playback.reached : playback.wanted) + 1n));
onClick("reset", () => playback.goTo(0n));
onClick("zoom-in", () => camera.zoomTo(Math.round(camera.zoom) + 1));
onClick("zoom-out", () => camera.zoomTo(Math.round(camera.zoom) - 1));
onClick("fit", () => camera.fit(playback.picture?.extent ?? playback.board?.extent ?? null));
onClick("help-toggle", () => help.showModal());
onClick("help-close", () => help.close());
onClick("save-png", () => {
  const name = `${status?.name}-${playback.picture?.generation ?? 0}.png`;
  canvas.toBlob((picture) => (picture ? download(picture, name) : notify("This browser cannot make a PNG of the view.")));
});

/** @param {number} steps Up or down the list of speeds. */
function changeSpeed(steps) {
  speed.selectedIndex = clamp(speed.selectedIndex + steps, 0, speed.length - 1);
  playback.generationsPerSecond = Number(speed.value);
}
speed.addEventListener("change", () => changeSpeed(0));

generationField.addEventListener("focus", () => generationField.select());
generationField.addEventListener("blur", redrawSoon);
generationField.addEventListener("change", () => {
  const [, digits, exponent] = /^(\d{1,20})(?:e(\d\d?))?$/i.exec(generationField.value.replace(/[\s,_]/g, "")) ?? [];
  const first = playback.board?.generation ?? 0n;
  const generation = digits ? BigInt(digits) * 10n ** BigInt(exponent ?? 0) : -1n;
  if (generation >= first && generation < 1n << 64n) playback.goTo(generation);
  else notify(`A generation is a whole number such as 1000 or 1e6, from ${countText(first)} and below 2^64.`);
  if (document.activeElement === generationField) canvas.focus();
});

listenToGestures(canvas, camera, inspector, (pixel) => {
  pointer = pixel;
  if (playback.board) showView(camera, pointer);
});

// The keyboard

/** The button that each key presses. @type {Record<string, string>} */
const BUTTON_KEYS = {
  " ": "play",
  n: "step",
  r: "reset",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  f: "fit",
  s: "select",
  c: "census-toggle",
  t: "theme",
  "?": "help-toggle",
};
/** @type {Record<string, [number, number]>} */
const ARROW_KEYS = { arrowleft: [1, 0], arrowright: [-1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

/**
 * What a key does, if it is not the focused control's own.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | null}
 */
function actionOf({ key: typed, target, ctrlKey, metaKey, altKey, shiftKey }) {
  const key = typed.toLowerCase();
  if (help.open || target === generationField || target === speed) return null;
  if (ctrlKey || metaKey || altKey) {
    const copies = key === "c" && !altKey && !shiftKey && inspector.selection && !String(getSelection());
    return copies ? () => inspector.copySelection() : null;
  }
  if ((key === " " || key === "enter") && target !== canvas && target !== document.body) return null;
  if (key in BUTTON_KEYS) return () => element(BUTTON_KEYS[key]).click();
  if (key === "[" || key === "]") return () => changeSpeed(key === "]" ? 1 : -1);
  if (key === "enter") return () => inspector.pressEnter();
  if (key === "escape") return () => inspector.clear();
  if (!(key in ARROW_KEYS) || (target instanceof Node && element("census").contains(target))) return null;
  const [right, down] = ARROW_KEYS[key];
  const pixels = shiftKey ? Math.max(1, camera.pixelsPerCell) : ARROW_PIXELS;
  return () => {
    canvas.classList.remove("by-pointer");
    canvas.focus();
    camera.pan(right * pixels, down * pixels);
  };
}

addEventListener("keydown", (event) => {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  void attempt(action);
});

const resize = () => camera.resize(canvas.clientWidth, canvas.clientHeight);
new ResizeObserver(resize).observe(canvas);
resize();
changeSpeed(0);
followAddress();
void followStatus();
