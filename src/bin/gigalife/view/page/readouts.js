// The words and numbers around the board.

import { countText, element, elementOf, placeText, roughText, sentenceOf, showFraction, showText } from "./widgets.js";

/**
 * @import {Board, Status} from "./api.js"
 * @import {Camera} from "./camera.js"
 * @import {Pixel} from "./gestures.js"
 * @import {Playback} from "./playback.js"
 */

const MOST_RULER_PIXELS = 120;
/** @type {Record<string, string>} */
const EDGES = { dead: "with dead edges", klein: "Klein bottle", infinite: "Infinite plane", tube: "Tube", strip: "Strip" };

/** @param {Board} board */
function factsOf({ isBounded, extent, edges, rule, chance, runsWhole }) {
  const size = isBounded && extent ? `${countText(extent.width)} × ${countText(extent.height)} ` : "";
  const facts = [`${size}${EDGES[edges] ?? edges}`, rule];
  if (chance && chance.updateRate < 1) facts.push(`update rate ${chance.updateRate}`);
  if (chance && chance.noise > 0) facts.push(`noise ${chance.noise}`);
  if (!runsWhole) facts.push(chance ? "too large to play" : "the part in view runs");
  return facts.join(" · ");
}

/** @param {Status} status */
function followingOf({ name, board, isFollowed, isRemoved }) {
  if (isRemoved) return name.endsWith(".checkpoint") ? "The checkpoint is gone, as after a run has ended" : "The file is gone";
  const isExpectedToChange = name.endsWith(".checkpoint") || (board?.version ?? 0) > 1;
  return isFollowed && isExpectedToChange ? "Following the file" : null;
}

/** @param {Status} status */
export function showStatus(status) {
  document.title = `${status.name} – gigalife`;
  showText("name", status.name);
  showText("facts", status.board ? factsOf(status.board) : status.error ? "No board" : "Opening the board…");
  showText("following", followingOf(status));
  for (const control of document.querySelectorAll("[data-needs-board]")) control.toggleAttribute("disabled", !status.board);
}

/**
 * Shows what is being waited for, and what has gone wrong.
 * @param {Status | null} status
 * @param {Playback} playback
 * @param {string | null} lostContact Why there is no newer status.
 */
export function showProgress(status, playback, lostContact) {
  const { board, picture, reached, wanted } = playback;
  const kept = status?.board ? " The board before it is still on show." : "";
  showText("error", status?.error ? sentenceOf(status.error) + kept : (lostContact ?? playback.problem));
  let text = null;
  let fraction = null;
  if (!status || status.isLoading || !(status.board || status.error)) {
    const percent = typeof status?.progress === "number" ? ` ${Math.floor(100 * status.progress)}%` : "";
    [text, fraction] = [`Reading the ${status?.board?.isSurveyed ? "new " : ""}board…${percent}`, status?.progress ?? null];
  } else if (board && playback.isFarBehind && (!playback.isPlaying || reached !== picture?.generation)) {
    text = `Computing generation ${countText(reached)} of ${countText(wanted)}…`;
    fraction = Number(reached - board.generation) / Number(wanted - board.generation);
  } else if (playback.isWaiting) {
    text = wanted > reached ? `Computing generation ${countText(wanted)}…` : "Drawing the view…";
  }
  element("progress").hidden = !text || lostContact !== null;
  showText("progress-text", text);
  showFraction("progress-bar", fraction);
}

/** @param {Playback} playback */
export function showPlayback({ picture, isPlaying, isFarBehind, isBusy }) {
  const canPause = isPlaying || isFarBehind;
  showText("play-text", canPause ? "Pause" : "Play");
  elementOf("play-icon", SVGElement).setAttribute("href", canPause ? "#icon-pause" : "#icon-play");
  const generation = elementOf("generation", HTMLInputElement);
  if (generation !== document.activeElement) generation.value = picture ? countText(picture.generation) : "";
  const population = picture?.population ?? picture?.populationInView ?? null;
  showText("population-label", population !== null && picture?.population === null ? "Population in view" : "Population");
  showText("population", population === null ? "–" : countText(population));
  element("canvas").ariaBusy = String(isBusy || !picture);
}

/**
 * @param {Camera} camera
 * @param {Pixel | null} pointer
 */
export function showView(camera, pointer) {
  showText("place-label", pointer ? "Pointer" : "Centre");
  showText("place", placeText(pointer ? camera.cellAt(pointer.x, pointer.y) : camera.middleCell));
  const pixels = camera.pixelsPerCell;
  showText("scale", pixels >= 1 ? `1 cell = ${roughText(pixels)} px` : `1 px = ${roughText(1 / pixels)} cells`);
  const mostCells = MOST_RULER_PIXELS / pixels;
  const power = 10 ** Math.floor(Math.log10(mostCells));
  const cells = power * ([5, 2].find((factor) => factor * power <= mostCells) ?? 1);
  element("ruler-bar").style.width = `${cells * pixels}px`;
  showText("ruler-text", cells === 1 ? "1 cell" : `${roughText(cells)} cells`);
}
