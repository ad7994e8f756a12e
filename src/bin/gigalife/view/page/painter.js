// Draws the latest picture under the camera. Until a better one comes, it is moved and scaled to fit.

import { clamp } from "./camera.js";

/**
 * @import {Picture, Rect} from "./api.js"
 * @import {Camera} from "./camera.js"
 *
 * @typedef {object} Scene
 * @property {Rect | null} board Null on the plane.
 * @property {boolean} hasBoard
 * @property {number} readShare How much of the board, from the top, the far views have.
 * @property {Rect | null} object
 * @property {Rect | null} selection
 */

/** A ramp has the colours of a box from one live cell to all, each at its darkness from 0 to 1. */
const THEMES = {
  light: {
    beyond: "#e6eaf0",
    empty: "#ffffff",
    border: "#aab4c4",
    grid: "#edf0f5",
    mark: "#e2600c",
    ramp: { 0.3: "#94bde6", 0.45: "#4a8bd0", 0.8: "#1f4690", 1: "#16264d" },
  },
  dark: {
    beyond: "#070a11",
    empty: "#0e1420",
    border: "#39455e",
    grid: "#171f2f",
    mark: "#ffa24d",
    ramp: { 0.3: "#1f4f80", 0.45: "#2a86b3", 0.8: "#55bcc0", 1: "#b4f5dc" },
  },
};
const LEAST_GRID_PIXELS = 6;
/** Boxes smaller than this are blended, unless they are a whole number of the screen's pixels. */
const LEAST_SHARP_PIXELS = 4;

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * The colour of each grey, as the four bytes of a pixel.
 * @param {typeof THEMES.light} theme
 */
function paletteOf({ empty, ramp }) {
  const context = contextOf(Object.assign(document.createElement("canvas"), { width: 256, height: 1 }));
  const gradient = context.createLinearGradient(255.5, 0, 0.5, 0);
  for (const [darkness, colour] of Object.entries(ramp)) gradient.addColorStop(Number(darkness), colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, 255, 1);
  context.fillStyle = empty;
  context.fillRect(255, 0, 1, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

export class Painter {
  #canvas;
  #context;
  #camera;
  #theme = THEMES.light;
  #palette = paletteOf(THEMES.light);
  /** @type {Picture | null} */
  #picture = null;
  /** The picture in colour, with a pixel for each box. It is null until it is drawn. @type {HTMLCanvasElement | null} */
  #image = null;
  #imageCanvas = document.createElement("canvas");

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.#canvas = canvas;
    this.#context = contextOf(canvas);
    this.#camera = camera;
  }

  /** @param {boolean} isDark */
  setTheme(isDark) {
    this.#theme = isDark ? THEMES.dark : THEMES.light;
    this.#palette = paletteOf(this.#theme);
    this.#image = null;
  }

  /**
   * @param {Picture | null} picture
   * @param {Scene} scene
   */
  draw(picture, { board, hasBoard, readShare, object, selection }) {
    if (picture !== this.#picture) [this.#picture, this.#image] = [picture, null];
    const context = this.#context;
    const width = Math.round(this.#camera.width * devicePixelRatio);
    const height = Math.round(this.#camera.height * devicePixelRatio);
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    context.fillStyle = this.#theme.beyond;
    context.fillRect(0, 0, width, height);
    if (!hasBoard) return;

    const area = board ? this.#onScreen(board) : new DOMRect(0, 0, width, height);
    context.fillStyle = this.#theme.border;
    context.fillRect(area.x - 1, area.y - 1, area.width + 2, area.height + 2);
    context.save();
    context.beginPath();
    context.rect(area.x, area.y, area.width, area.height);
    context.clip();
    context.fillStyle = this.#theme.empty;
    context.fill();
    if (picture?.greys.length) this.#drawPicture(picture);
    // A picture without a count comes from the overview.
    if (board && readShare < 1 && picture?.populationInView === null) this.#drawUnread(board, readShare);
    if (this.#camera.pixelsPerCell >= LEAST_GRID_PIXELS) this.#drawGrid();
    context.restore();
    if (selection) this.#drawMark(selection, 0);
    if (object) this.#drawMark(object, 5 * devicePixelRatio);
  }

  /**
   * A rectangle of cells in the screen's own pixels. What lies far outside is cut off, as a canvas is not exact there.
   * @param {Rect} rect
   */
  #onScreen(rect) {
    const { left, top, right, bottom } = this.#camera.pixelsOf(rect);
    /** @param {number} at */
    const snapped = (at) => clamp(Math.round(at * devicePixelRatio), -1e6, 1e6);
    const [x, y] = [snapped(left), snapped(top)];
    return new DOMRect(x, y, Math.max(1, snapped(right) - x), Math.max(1, snapped(bottom) - y));
  }

  /** @param {Picture} picture */
  #drawPicture(picture) {
    const image = (this.#image ??= this.#coloured(picture));
    const level = BigInt(picture.level);
    const area = this.#onScreen({ ...picture.rect, width: BigInt(image.width) << level, height: BigInt(image.height) << level });
    if (Math.max(-area.left, -area.top, area.right, area.bottom) >= 1e6) return;
    const boxPixels = area.width / image.width;
    this.#context.imageSmoothingEnabled = boxPixels < LEAST_SHARP_PIXELS && !Number.isInteger(boxPixels);
    this.#context.drawImage(image, area.x, area.y, area.width, area.height);
  }

  /** @param {Picture} picture */
  #coloured({ greys, columns }) {
    const data = new ImageData(columns, greys.length / columns);
    const [pixels, palette] = [new Uint32Array(data.data.buffer), this.#palette];
    for (let index = 0; index < greys.length; index++) pixels[index] = palette[greys[index]];
    const image = Object.assign(this.#imageCanvas, { width: data.width, height: data.height });
    contextOf(image).putImageData(data, 0, 0);
    return image;
  }

  /**
   * Covers the rows that have not been read, so that they are not taken to be empty.
   * @param {Rect} board
   * @param {number} readShare
   */
  #drawUnread(board, readShare) {
    const readRows = BigInt(Math.floor(Number(board.height) * readShare));
    const { x, y, width, height } = this.#onScreen({ ...board, y: readRows, height: board.height - readRows });
    this.#context.fillStyle = this.#theme.beyond;
    this.#context.fillRect(x, y, width, height);
  }

  #drawGrid() {
    const { x, y, width, height } = this.#camera.visible;
    /** @type {(right: bigint, down: bigint) => DOMRect} */
    const cellAt = (right, down) => this.#onScreen({ x: x + right, y: y + down, width: 1n, height: 1n });
    this.#context.fillStyle = this.#theme.grid;
    for (let column = 0n; column < width; column++) this.#context.fillRect(cellAt(column, 0n).x, 0, 1, this.#canvas.height);
    for (let row = 0n; row < height; row++) this.#context.fillRect(0, cellAt(0n, row).y, this.#canvas.width, 1);
  }

  /**
   * @param {Rect} rect
   * @param {number} margin
   */
  #drawMark(rect, margin) {
    const { x, y, width, height } = this.#onScreen(rect);
    const context = this.#context;
    context.beginPath();
    context.roundRect(x - margin, y - margin, width + 2 * margin, height + 2 * margin, margin);
    context.fillStyle = `${this.#theme.mark}1f`;
    context.fill();
    context.strokeStyle = this.#theme.mark;
    context.lineWidth = 2 * devicePixelRatio;
    context.stroke();
  }
}
