// The object that was clicked and the rectangle that is selected, each with its card.

import { fetchObject, fetchRle } from "./api.js";
import { clamp } from "./camera.js";
import { attempt, behaviourOf, capitalised, countText, download, element, notify, onClick, placeText, showText } from "./widgets.js";

/**
 * @import {FoundObject, Moment, Place, Rect} from "./api.js"
 * @import {Camera} from "./camera.js"
 * @import {Playback} from "./playback.js"
 */

/** A click finds a live cell within so many pixels, but within 2 cells at least and 32 at most. */
const REACH_PIXELS = 10;

export class Inspector {
  /** Whether the next drag, or Enter, selects. */
  isSelecting = false;
  /** @type {Rect | null} */
  selection = null;
  /** The first corner of a selection that is being made. @type {Place | null} */
  #anchor = null;
  /** Whether the second corner is the middle of the view, as it is for the keyboard. */
  #followsView = false;
  /** @type {(FoundObject & Moment) | null} */
  #object = null;
  #clicks = 0;
  #camera;
  #playback;
  #onChange;

  /**
   * @param {Camera} camera
   * @param {Playback} playback
   * @param {() => void} onChange
   */
  constructor(camera, playback, onChange) {
    this.#camera = camera;
    this.#playback = playback;
    this.#onChange = onChange;
    onClick("select", () => {
      this.setSelecting(!this.isSelecting);
      element("canvas").focus();
    });
    onClick("object-close", () => this.showObject(null));
    onClick("selection-close", () => this.#setSelection(null));
    onClick("copy-rle", () => this.copySelection());
    onClick("save-rle", async () => download(await this.#selectedRle(), "selection.rle"));
  }

  /** The box of the named object, while the generation in which it was found is on show. */
  get objectBounds() {
    const [object, picture] = [this.#object, this.#playback.picture];
    return object && object.version === picture?.version && object.generation === picture.generation ? object.bounds : null;
  }

  clear() {
    this.setSelecting(false);
    this.#setSelection(null);
    this.showObject(null);
  }

  /** @param {Place} place */
  nameObjectAt(place) {
    if (!this.#playback.picture) return;
    const { version, generation } = this.#playback.picture;
    const click = ++this.#clicks;
    const reach = clamp(Math.round(REACH_PIXELS / this.#camera.pixelsPerCell), 2, 32);
    // The board stops at the generation that was clicked.
    this.#playback.goTo(generation);
    void attempt(async () => {
      const found = await fetchObject({ version, generation }, place, reach);
      if (click === this.#clicks) this.showObject(found && { ...found, version, generation });
    });
  }

  /** @param {(FoundObject & Moment) | null} object */
  showObject(object) {
    this.#object = object;
    element("object").hidden = !object;
    if (object) {
      const { apgcode, name, period, bounds } = object;
      const unnamed = period === null ? "No settled object" : "Object without a name";
      showText("object-name", capitalised(name ?? unnamed));
      showText("object-code", apgcode);
      showText("object-facts", `${capitalised(behaviourOf(object))}, at ${placeText(bounds)}`);
    }
    this.#onChange();
  }

  /** @param {boolean} isSelecting */
  setSelecting(isSelecting) {
    [this.isSelecting, this.#anchor, this.#followsView] = [isSelecting, null, false];
    element("select").ariaPressed = String(isSelecting);
    element("canvas").classList.toggle("selecting", isSelecting);
  }

  /** @param {Place} corner */
  beginSelection(corner) {
    [this.#anchor, this.#followsView] = [corner, false];
    this.extendSelection(corner);
  }

  /** @param {Place} corner */
  extendSelection(corner) {
    if (this.#anchor && this.#playback.board) this.#setSelection(this.#camera.rectBetween(this.#anchor, corner));
  }

  /** Enter marks a corner while selecting, and else names an object. Both are in the middle of the view. */
  pressEnter() {
    if (!this.isSelecting) return this.nameObjectAt(this.#camera.middleCell);
    if (this.#anchor) return this.setSelecting(false);
    this.beginSelection(this.#camera.middleCell);
    this.#followsView = true;
  }

  viewHasMoved() {
    if (this.#followsView) this.extendSelection(this.#camera.middleCell);
  }

  async copySelection() {
    // Safari allows a copy only at once, so the clipboard is given a promise of the text.
    const rle = this.#selectedRle();
    const copied = navigator.clipboard.write([new ClipboardItem({ "text/plain": rle })]);
    const [, copying] = await Promise.allSettled([rle, copied]);
    await rle;
    if (copying.status === "rejected") throw new Error("this browser does not let the page copy; save the RLE instead");
    notify("The selection is copied as RLE.");
  }

  async #selectedRle() {
    const { picture } = this.#playback;
    if (!picture || !this.selection) throw new Error("a rectangle must be selected first");
    this.#playback.goTo(picture.generation);
    return new Blob([await fetchRle(picture, this.selection)], { type: "text/plain" });
  }

  /** @param {Rect | null} rect */
  #setSelection(rect) {
    this.selection = rect;
    element("selection").hidden = !rect;
    if (rect) showText("selection-facts", `${countText(rect.width)} × ${countText(rect.height)} cells at ${placeText(rect)}`);
    this.#onChange();
  }
}
