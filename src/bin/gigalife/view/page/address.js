// The view as the end of the page's address, such as #x=120.5&y=80&zoom=3&generation=40. A reload returns there.

import { UNITS_PER_CELL } from "./camera.js";

/**
 * @import {Place} from "./api.js"
 * @typedef {{centre: Place, zoom: number}} SavedCamera
 */

/** Browsers limit how often the address may change. */
const WRITE_INTERVAL_MS = 350;
const UNITS = BigInt(UNITS_PER_CELL);

/** @param {bigint} units */
function decimalOf(units) {
  const size = units < 0n ? -units : units;
  const fraction = (Number(size % UNITS) / UNITS_PER_CELL).toFixed(3).slice(1).replace(/\.?0+$/, "");
  return `${units < 0n ? "-" : ""}${size / UNITS}${fraction}`;
}

/** @param {string | null} decimal */
function unitsOf(decimal) {
  const [, sign, whole, fraction] = /^(-?)(\d{1,19})(\.\d+)?$/.exec(decimal ?? "") ?? [];
  if (!whole) return null;
  const size = BigInt(whole) * UNITS + BigInt(Math.round(Number(fraction ?? 0) * UNITS_PER_CELL));
  return sign ? -size : size;
}

/** Whatever is missing or malformed is null. */
export function readAddress() {
  const values = new URLSearchParams(location.hash.slice(1));
  const [x, y, zoom] = [unitsOf(values.get("x")), unitsOf(values.get("y")), Number(values.get("zoom") ?? 0)];
  const [generation, theme] = [values.get("generation") ?? "", values.get("theme")];
  return {
    camera: x !== null && y !== null && Number.isFinite(zoom) ? { centre: { x, y }, zoom } : null,
    generation: /^\d{1,20}$/.test(generation) ? BigInt(generation) : null,
    theme: theme === "light" || theme === "dark" ? theme : null,
  };
}

/** @type {string | null} */
let waitingHash = null;

/**
 * @param {SavedCamera} camera
 * @param {bigint | null} generation Null at the board's first.
 * @param {string | undefined} theme Undefined while it is the system's.
 */
export function writeAddress({ centre, zoom }, generation, theme) {
  const values = { x: decimalOf(centre.x), y: decimalOf(centre.y), zoom: Number(zoom.toFixed(10)), generation, theme };
  const pairs = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  if (waitingHash === null) setTimeout(flush, WRITE_INTERVAL_MS);
  waitingHash = `#${pairs.map((pair) => pair.join("=")).join("&")}`;
}

function flush() {
  if (waitingHash !== null) history.replaceState(null, "", waitingHash);
  waitingHash = null;
}
