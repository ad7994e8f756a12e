// The mouse, fingers and the wheel on the canvas: drag, pinch, scroll, tap and select.

/**
 * @import {Camera} from "./camera.js"
 * @import {Inspector} from "./inspector.js"
 * @typedef {{x: number, y: number}} Pixel
 */

/** A press that moves less than this is a tap. */
const TAP_PIXELS = 5;
/** So many pixels of scrolling double the scale. A pinch on a touchpad comes as finer scrolling, with Ctrl. */
const WHEEL_PIXELS = 240;
const PINCH_PIXELS = 70;
const LINE_PIXELS = 40;

/** @type {(one: Pixel, other: Pixel) => number} */
const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Inspector} inspector
 * @param {(pointer: Pixel | null) => void} onPointer
 */
export function listenToGestures(canvas, camera, inspector, onPointer) {
  /** Where each pressed pointer last was. @type {Map<number, Pixel>} */
  const pressed = new Map();
  /** @type {"tap" | "move" | "select"} */
  let gesture = "tap";

  /** @param {MouseEvent} event */
  const pixelOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const pixel = pixelOf(event);
    // Until the keys move the view, it needs no cross and no ring.
    canvas.classList.add("by-pointer");
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixel);
    onPointer(pixel);
    if (pressed.size > 1) {
      gesture = "move";
    } else if (event.shiftKey || inspector.isSelecting) {
      gesture = "select";
      inspector.beginSelection(camera.cellAt(pixel.x, pixel.y));
    } else {
      gesture = "tap";
    }
  });

  canvas.addEventListener("pointermove", (event) => {
    const [before, now] = [pressed.get(event.pointerId), pixelOf(event)];
    onPointer(now);
    if (!before || (gesture === "tap" && distance(before, now) < TAP_PIXELS)) return;
    pressed.set(event.pointerId, now);
    if (gesture === "select") return inspector.extendSelection(camera.cellAt(now.x, now.y));
    gesture = "move";
    camera.pan((now.x - before.x) / pressed.size, (now.y - before.y) / pressed.size);
    const other = [...pressed.values()].find((pixel) => pixel !== now);
    if (other && distance(before, other) > 0 && distance(now, other) > 0) {
      const growth = Math.log2(distance(now, other) / distance(before, other));
      camera.zoomTo(camera.zoom + growth, (now.x + other.x) / 2, (now.y + other.y) / 2);
    }
  });

  canvas.addEventListener("pointerup", (event) => {
    const pixel = pressed.get(event.pointerId);
    pressed.delete(event.pointerId);
    if (pixel && gesture === "tap") inspector.nameObjectAt(camera.cellAt(pixel.x, pixel.y));
    if (pixel && gesture === "select") inspector.setSelecting(false);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("blur", () => canvas.classList.remove("by-pointer"));
  canvas.addEventListener("pointerleave", () => onPointer(null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
      const { x, y } = pixelOf(event);
      camera.zoomTo(camera.zoom - pixels / (event.ctrlKey ? PINCH_PIXELS : WHEEL_PIXELS), x, y);
    },
    { passive: false },
  );
}
