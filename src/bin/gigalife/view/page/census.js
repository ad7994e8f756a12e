// The panel that lists the board's objects by kind. Each row leads to the first of its kind.

import { fetchCensus, fetchObject, stopCensus } from "./api.js";
import { attempt, behaviourOf, capitalised, countText, element, onClick, reasonOf, sentenceOf, showFraction, showText, sleep } from "./widgets.js";

/**
 * @import {Census, Kind, Moment} from "./api.js"
 * @import {Camera} from "./camera.js"
 * @import {Inspector} from "./inspector.js"
 * @import {Playback} from "./playback.js"
 */

const POLL_MS = 100;
/** A row leads to a view of at least 2 to this power pixels a cell. */
const LEAST_ZOOM = 3;
const SVG = "http://www.w3.org/2000/svg";

export class CensusPanel {
  /** What is listed, or is being counted. @type {Moment | null} */
  #moment = null;
  #isCounting = false;
  #camera;
  #playback;
  #inspector;

  /**
   * @param {Camera} camera
   * @param {Playback} playback
   * @param {Inspector} inspector
   */
  constructor(camera, playback, inspector) {
    this.#camera = camera;
    this.#playback = playback;
    this.#inspector = inspector;
    onClick("census-toggle", () => this.#toggle());
    onClick("census-close", () => this.#toggle());
    onClick("census-again", () => this.#count());
  }

  /** Offers to count again once the list is not of what is on show. */
  update() {
    element("census-again").hidden = this.#isCounting || this.#isUpToDate();
  }

  /** A board that does not run whole can be counted only at its first generation. @returns {Moment | null} */
  #momentToCount() {
    const { board, picture } = this.#playback;
    const isLater = board?.runsWhole && picture?.version === board.version;
    return board && { version: board.version, generation: isLater ? picture.generation : board.generation };
  }

  #isUpToDate() {
    const moment = this.#momentToCount();
    return moment?.version === this.#moment?.version && moment?.generation === this.#moment?.generation;
  }

  async #toggle() {
    const opens = Boolean(element("census").hidden);
    element("census").hidden = !opens;
    element("census-toggle").ariaExpanded = String(opens);
    if (opens && !this.#isUpToDate()) return this.#count();
    if (!opens && this.#isCounting) {
      [this.#moment, this.#isCounting] = [null, false];
      await stopCensus();
    }
  }

  async #count() {
    const moment = (this.#moment = this.#momentToCount());
    if (!moment) return;
    this.#setCounting(true);
    element("census-kinds").replaceChildren();
    element("census-warning").hidden = true;
    showText("census-summary", `Counting the whole board at generation ${countText(moment.generation)}…`);
    try {
      while (moment === this.#moment) {
        const answer = await fetchCensus(moment);
        if (answer.kinds && moment === this.#moment) return this.#list(answer, moment);
        if (!answer.kinds) showFraction("census-progress", answer.progress);
        await sleep(POLL_MS);
      }
    } catch (error) {
      if (moment !== this.#moment) return;
      this.#moment = null;
      this.#setCounting(false);
      showText("census-summary", reasonOf(error));
    }
  }

  /** @param {boolean} isCounting */
  #setCounting(isCounting) {
    this.#isCounting = isCounting;
    element("census-progress").hidden = !isCounting;
    showFraction("census-progress", null);
    this.update();
  }

  /**
   * @param {Census} census
   * @param {Moment} moment
   */
  #list({ kinds, kindCount, objectCount, warning }, moment) {
    this.#setCounting(false);
    /** @type {(count: number, noun: string) => string} */
    const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
    const cut = kinds.length < kindCount ? `. These are the ${countText(kinds.length)} commonest.` : "";
    const found = objectCount ? `${counted(objectCount, "object")} of ${counted(kindCount, "kind")}` : "No objects";
    showText("census-summary", `${found} at generation ${countText(moment.generation)}${cut}`);
    element("census-warning").hidden = !warning;
    showText("census-warning-text", warning && sentenceOf(warning));
    element("census-kinds").replaceChildren(...kinds.map((kind) => this.#rowOf(kind, moment)));
  }

  /**
   * @param {Kind} kind
   * @param {Moment} moment
   */
  #rowOf(kind, moment) {
    const button = holding(
      "button",
      thumbnailOf(kind.cells ?? []),
      holding("span", holding("b", kind.name ? capitalised(kind.name) : (kind.apgcode ?? "")), holding("small", behaviourOf(kind))),
      holding("span", countText(kind.count)),
    );
    button.title = kind.apgcode ?? "";
    button.addEventListener("click", () => {
      element("census-kinds").querySelector("[aria-current]")?.removeAttribute("aria-current");
      button.ariaCurrent = "true";
      void attempt(() => this.#goTo(kind, moment));
    });
    return holding("li", button);
  }

  /**
   * @param {Kind} kind
   * @param {Moment} moment
   */
  async #goTo({ apgcode, name, period, firstAt }, moment) {
    if (moment.version !== this.#playback.board?.version) throw new Error("the board has been replaced since; count again");
    const corner = { x: BigInt(firstAt[0]), y: BigInt(firstAt[1]), width: 1n, height: 1n };
    this.#playback.goTo(moment.generation);
    this.#camera.centreOn(corner, Math.max(this.#camera.zoom, LEAST_ZOOM));
    this.#inspector.showObject({ apgcode, name, period, bounds: corner, ...moment });
    const { centre } = this.#camera;
    // The census tells only the corner of the object's box. The cell nearest to that is most likely the object's own.
    const found = await fetchObject(moment, { x: corner.x + 1n, y: corner.y + 1n }, 8);
    if (found?.apgcode !== apgcode || this.#camera.centre !== centre) return;
    this.#inspector.showObject({ ...found, ...moment });
    this.#camera.centreOn(found.bounds, this.#camera.zoom);
  }
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function holding(tag, ...children) {
  const parent = document.createElement(tag);
  parent.append(...children);
  return parent;
}

/** @param {[number, number][]} cells */
function thumbnailOf(cells) {
  const [width, height] = [0, 1].map((axis) => Math.max(0, ...cells.map((cell) => cell[axis])) + 1);
  const side = Math.max(width, height, 5);
  const [picture, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  picture.setAttribute("viewBox", `${(width - side) / 2} ${(height - side) / 2} ${side} ${side}`);
  path.setAttribute("d", cells.map(([x, y]) => `M${x + 0.05} ${y + 0.05}h.9v.9h-.9z`).join(""));
  picture.append(path);
  return picture;
}
