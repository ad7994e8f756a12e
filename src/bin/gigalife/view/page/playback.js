// Keeps a picture of the view at the wanted generation. There is one request at a time, and each asks for the latest view.

import { BoardGone, Unreachable, fetchPicture } from "./api.js";
import { notify, reasonOf } from "./widgets.js";

/**
 * @import {Board, Picture} from "./api.js"
 * @import {Camera} from "./camera.js"
 */

/** A slow board or a hidden tab does not pile up more generations than are due in this time. */
const MOST_DUE_MS = 100;
/** A request that takes longer is shown to be under way. */
const SLOW_MS = 600;

export class Playback {
  /** @type {Board | null} */
  board = null;
  /** @type {Picture | null} */
  picture = null;
  /** The generation to show. */
  wanted = 0n;
  /** The generation that the program has come to on its way there. */
  reached = 0n;
  /** Whether one request was not enough to get there. */
  isFarBehind = false;
  isPlaying = false;
  generationsPerSecond = 30;
  /** Why the view cannot be shown. @type {string | null} */
  problem = null;
  isBusy = false;
  /** Whether the request that is under way is slow. */
  isWaiting = false;
  #isStale = false;
  /** Whether the next picture's generation becomes the wanted one. */
  #isStopping = false;
  /** The part of a generation that is due but not yet asked for, and when that was worked out. */
  #due = { generations: 0, time: 0 };
  #camera;
  #onChange;

  /**
   * @param {Camera} camera
   * @param {() => void} onChange
   */
  constructor(camera, onChange) {
    this.#camera = camera;
    this.#onChange = onChange;
  }

  /** The view has changed. */
  refresh() {
    this.#isStale = true;
    if (!this.isBusy) void this.#run();
  }

  /** @param {bigint} generation */
  goTo(generation) {
    const first = this.board?.generation ?? 0n;
    this.wanted = generation > first ? generation : first;
    [this.isPlaying, this.#isStopping] = [false, false];
    this.refresh();
  }

  play() {
    [this.isPlaying, this.#isStopping] = [true, false];
    this.#due = { generations: 1, time: performance.now() };
    this.refresh();
  }

  pause() {
    this.#isStopping = true;
    this.isPlaying = false;
    this.refresh();
  }

  async #run() {
    this.isBusy = true;
    this.#onChange();
    while (this.board && (this.#isStale || this.isPlaying)) {
      // This lets the changes of one moment gather, and stops a tab that is hidden.
      await new Promise(requestAnimationFrame);
      if (this.isPlaying && this.reached === this.wanted) this.#takeDueGenerations();
      if (this.board && this.#isStale) await this.#fetch(this.board);
    }
    [this.isBusy, this.isFarBehind, this.#isStopping] = [false, false, false];
    this.#onChange();
  }

  #takeDueGenerations() {
    const time = performance.now();
    const due = this.#due.generations + (Math.min(time - this.#due.time, MOST_DUE_MS) / 1000) * this.generationsPerSecond;
    this.#due = { generations: due % 1, time };
    this.wanted += BigInt(Math.floor(due));
    this.#isStale ||= due >= 1;
  }

  /** @param {Board} board */
  async #fetch({ version }) {
    const generation = this.wanted;
    this.#isStale = false;
    const timer = setTimeout(() => {
      this.isWaiting = true;
      this.#onChange();
    }, SLOW_MS);
    try {
      const picture = await fetchPicture({ version, generation }, this.#camera.visible, this.#camera.level);
      if (version === this.board?.version) this.#accept(picture);
      this.isFarBehind = picture.generation < generation && generation === this.wanted;
    } catch (error) {
      // The failure of a request that has been overtaken says nothing of the next.
      if (generation === this.wanted) this.#fail(error);
    }
    clearTimeout(timer);
    this.isWaiting = false;
    this.#onChange();
  }

  /** @param {Picture} picture */
  #accept(picture) {
    const shown = this.picture?.version === picture.version ? this.picture.generation : null;
    // A board that has had to start again is not shown until it has caught up.
    const isBehind = shown !== null && picture.generation < shown && picture.generation < this.wanted;
    if (this.#isStopping) this.wanted = isBehind && shown <= this.wanted ? shown : picture.generation;
    if (!isBehind || picture.generation === this.wanted) this.picture = picture;
    [this.reached, this.problem, this.#isStopping] = [picture.generation, null, false];
    this.#isStale ||= this.reached !== this.wanted;
  }

  /** @param {unknown} error */
  #fail(error) {
    this.isPlaying = false;
    // The status tells of these two.
    if (error instanceof BoardGone || error instanceof Unreachable) return;
    const shown = this.picture?.generation ?? this.board?.generation ?? this.wanted;
    if (shown < this.wanted) {
      notify(reasonOf(error));
      this.goTo(shown);
    } else {
      this.problem = reasonOf(error);
    }
  }
}
