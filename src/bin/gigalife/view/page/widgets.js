// Small things that all parts of the page use: elements, wording, messages and downloads.

import { BoardGone } from "./api.js";

/** @import {Identity, Place} from "./api.js" */

const NOTICE_MS = 7000;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function elementOf(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/** @param {string} id */
export const element = (id) => elementOf(id, HTMLElement);

/**
 * Every text goes onto the page this way, so none is ever taken for markup. An element with no text is hidden.
 * @param {string} id
 * @param {string | null} text
 */
export function showText(id, text) {
  const target = element(id);
  // A screen reader would read a status again each time that it is set.
  if (target.textContent !== (text ?? "")) target.textContent = text;
  target.hidden = !text;
}

/**
 * @param {string} id
 * @param {number | null} fraction Null if it is not known.
 */
export function showFraction(id, fraction) {
  const bar = elementOf(id, HTMLProgressElement);
  if (fraction === null) bar.removeAttribute("value");
  else bar.value = fraction;
}

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  element(id).addEventListener("click", () => void attempt(action));
}

/**
 * Does what the user has asked for, or tells why it cannot be done.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof BoardGone)) notify(reasonOf(error));
  }
}

let noticeTimer = 0;

/**
 * Shows a message for some seconds.
 * @param {string} text
 */
export function notify(text) {
  showText("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => showText("notice", null), NOTICE_MS);
}

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function download(contents, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(contents), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * The program's messages start in lower case and have no full stop. One that starts with a file's name must keep that.
 * @param {string} message
 */
export const sentenceOf = (message) => `${/^(the|this|that|an?|cannot|clusters) /.test(message) ? capitalised(message) : message}.`;

/** @param {unknown} error */
export const reasonOf = (error) => sentenceOf(error instanceof Error ? error.message : String(error));

const NUMBERS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const COUNTS = new Intl.NumberFormat("en-US");

/** @param {number | bigint} count */
export const countText = (count) => COUNTS.format(count);

/** @param {number} number */
export const roughText = (number) => (number < 1e9 ? NUMBERS.format(number) : number.toExponential(1).replace(/(\.0)?e\+/, "e"));

/**
 * It has no separators of thousands, so that it can be given to --crop.
 * @param {Place} place
 */
export const placeText = ({ x, y }) => `${x}, ${y}`;

/**
 * Such as "oscillator, period 2". The start of an apgcode tells the kind.
 * @param {Identity} object
 */
export function behaviourOf({ apgcode, period }) {
  if (period === null) return apgcode === "edge" ? "leans on a dead edge" : "not seen to repeat";
  const kind = apgcode?.startsWith("xq") ? "spaceship" : period === 1 ? "still life" : "oscillator";
  return `${kind}, period ${period}`;
}
