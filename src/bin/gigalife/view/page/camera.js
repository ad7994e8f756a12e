// Which part of the board is in view. Pixels are CSS pixels, from the top-left of the canvas.

/** @import {Board, Place, Rect} from "./api.js" */

/** The centre is kept in 256ths of a cell, as bigints, since a double cannot tell the plane's far cells apart. */
const FRACTION_BITS = 8n;
export const UNITS_PER_CELL = 256;
const PLANE_LIMIT = 1n << 62n;
/** @type {Rect} */
const PLANE = { x: -PLANE_LIMIT, y: -PLANE_LIMIT, width: 2n * PLANE_LIMIT + 1n, height: 2n * PLANE_LIMIT + 1n };
const MOST_ZOOM = 6;
/** A small pattern is not fitted closer than this, so that there is room for it to move. */
const MOST_FITTED_PIXELS = 16;
/** A picture has at most about so many boxes. A larger window gets larger boxes. */
const MOST_BOXES = 4e6;
/** On a dense screen boxes are smaller than a pixel, if there are no more of them than this. */
const MOST_FINE_BOXES = 1e6;

/**
 * @template {number | bigint} T
 * @param {T} value
 * @param {T} least
 * @param {T} most
 */
export const clamp = (value, least, most) => (value < least ? least : value > most ? most : value);

export class Camera {
  /** The middle of the view, in units. */
  centre = { x: 0n, y: 0n };
  /** A cell is 2 to this power pixels a side. */
  zoom = 0;
  width = 1;
  height = 1;
  /** The centre stays within this. */
  #limits = PLANE;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get pixelsPerCell() {
    return 2 ** this.zoom;
  }

  /** The level of the picture to ask for: its boxes are at least one of the screen's own pixels a side. */
  get level() {
    /** @param {number} boxes */
    const pixelsFor = (boxes) => Math.sqrt((this.width * this.height) / boxes);
    const leastBoxPixels = Math.max(1 / devicePixelRatio, Math.min(1, pixelsFor(MOST_FINE_BOXES)), pixelsFor(MOST_BOXES));
    return Math.max(0, Math.ceil(Math.log2(leastBoxPixels) - this.zoom - 1e-9));
  }

  /** @param {Board} board */
  keepTo(board) {
    this.#limits = (board.isBounded && board.extent) || PLANE;
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    [this.width, this.height] = [Math.max(1, width), Math.max(1, height)];
    this.#onChange();
  }

  /**
   * @param {Place} centre In units.
   * @param {number} zoom
   */
  moveTo(centre, zoom) {
    const { x, y, width, height } = this.#limits;
    this.centre = {
      x: clamp(centre.x, x << FRACTION_BITS, (x + width) << FRACTION_BITS),
      y: clamp(centre.y, y << FRACTION_BITS, (y + height) << FRACTION_BITS),
    };
    this.zoom = this.#allowed(zoom);
    this.#onChange();
  }

  /**
   * Moves the board by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.moveTo({ x: this.centre.x - this.#units(right), y: this.centre.y - this.#units(down) }, this.zoom);
  }

  /**
   * Zooms so that the cell under a pixel stays there.
   * @param {number} zoom
   */
  zoomTo(zoom, x = this.width / 2, y = this.height / 2) {
    const share = 1 - 2 ** (this.zoom - this.#allowed(zoom));
    const [right, down] = [(x - this.width / 2) * share, (y - this.height / 2) * share];
    this.moveTo({ x: this.centre.x + this.#units(right), y: this.centre.y + this.#units(down) }, zoom);
  }

  /**
   * Shows all of a rectangle, with a whole number of pixels for each cell if it is small enough.
   * @param {Rect | null} rect
   */
  fit(rect) {
    const shown = rect ?? { x: 0n, y: 0n, width: 0n, height: 0n };
    const pixels = Math.min(0.94 * this.#pixelsToFit(shown), MOST_FITTED_PIXELS);
    this.centreOn(shown, Math.log2(pixels > 2 ? Math.floor(pixels) : pixels));
  }

  /**
   * @param {Rect} rect
   * @param {number} zoom
   */
  centreOn({ x, y, width, height }, zoom) {
    const half = FRACTION_BITS - 1n;
    this.moveTo({ x: (2n * x + width) << half, y: (2n * y + height) << half }, zoom);
  }

  /**
   * The cell under a pixel.
   * @param {number} x
   * @param {number} y
   * @returns {Place}
   */
  cellAt(x, y) {
    return {
      x: (this.centre.x + this.#units(x - this.width / 2)) >> FRACTION_BITS,
      y: (this.centre.y + this.#units(y - this.height / 2)) >> FRACTION_BITS,
    };
  }

  get middleCell() {
    return this.cellAt(this.width / 2, this.height / 2);
  }

  /**
   * The cells of the board in the rectangle with these two corners.
   * @param {Place} one
   * @param {Place} other
   * @returns {Rect}
   */
  rectBetween(one, other) {
    /** @type {(a: bigint, b: bigint, start: bigint, length: bigint) => [bigint, bigint]} */
    const span = (a, b, start, length) => {
      const end = length > 0n ? start + length - 1n : start;
      const [first, last] = [clamp(a < b ? a : b, start, end), clamp(a < b ? b : a, start, end)];
      return [first, last - first + 1n];
    };
    const [x, width] = span(one.x, other.x, this.#limits.x, this.#limits.width);
    const [y, height] = span(one.y, other.y, this.#limits.y, this.#limits.height);
    return { x, y, width, height };
  }

  /** The cells in view. */
  get visible() {
    return this.rectBetween(this.cellAt(0, 0), this.cellAt(this.width, this.height));
  }

  /**
   * Where a rectangle of cells lies, in pixels.
   * @param {Rect} rect
   */
  pixelsOf({ x, y, width, height }) {
    /** @type {(cell: bigint, centre: bigint) => number} */
    const fromMiddle = (cell, centre) => (Number((cell << FRACTION_BITS) - centre) / UNITS_PER_CELL) * this.pixelsPerCell;
    return {
      left: fromMiddle(x, this.centre.x) + this.width / 2,
      top: fromMiddle(y, this.centre.y) + this.height / 2,
      right: fromMiddle(x + width, this.centre.x) + this.width / 2,
      bottom: fromMiddle(y + height, this.centre.y) + this.height / 2,
    };
  }

  /** @param {number} pixels */
  #units(pixels) {
    return BigInt(Math.round((pixels / this.pixelsPerCell) * UNITS_PER_CELL));
  }

  /** @param {Rect} rect */
  #pixelsToFit({ width, height }) {
    return Math.min(this.width / Number(width), this.height / Number(height));
  }

  /**
   * The view goes out until the board, or the whole plane, takes about a quarter of it.
   * @param {number} zoom
   */
  #allowed(zoom) {
    const leastZoom = clamp(Math.floor(Math.log2(this.#pixelsToFit(this.#limits))) - 1, -56, 0);
    return clamp(zoom, leastZoom, MOST_ZOOM);
  }
}
