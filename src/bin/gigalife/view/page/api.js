// What the page asks of the program. Coordinates and generations can pass 2^53, so they are bigints.

/**
 * @typedef {{x: bigint, y: bigint}} Place
 * @typedef {{x: bigint, y: bigint, width: bigint, height: bigint}} Rect
 * @typedef {{version: number, generation: bigint}} Moment One generation of one board.
 *
 * @typedef {object} Board
 * @property {number} version It grows with each board that is shown.
 * @property {boolean} isBounded
 * @property {Rect | null} extent All of a bounded board, or else the box around the live cells.
 * @property {string} rule
 * @property {string} edges
 * @property {{updateRate: number, noise: number} | null} chance
 * @property {bigint} generation The first.
 * @property {boolean} isSurveyed Until it is, far views lack their lower rows.
 * @property {boolean} runsWhole Otherwise only the part in view runs.
 *
 * @typedef {object} Status
 * @property {string} name
 * @property {Board | null} board
 * @property {boolean} isLoading
 * @property {number | null} progress From 0 to 1.
 * @property {boolean} isFollowed
 * @property {boolean} isRemoved
 * @property {string | null} warning
 * @property {string | null} error
 *
 * @typedef {object} Picture
 * @property {number} version
 * @property {bigint} generation It may be earlier than the one that was asked for.
 * @property {Rect} rect
 * @property {number} level A box is 2 to this power cells a side.
 * @property {number} columns
 * @property {Uint8Array} greys For each box, from 255 if it is empty to 0 if it is full.
 * @property {bigint | null} population
 * @property {bigint | null} populationInView
 * @property {Rect | null} extent
 *
 * @typedef {{apgcode: string | null, name: string | null, period: number | null}} Identity
 * @typedef {Identity & {bounds: Rect}} FoundObject
 * @typedef {Identity & {count: number, firstAt: [string, string], cells: [number, number][] | null}} Kind
 * @typedef {{kinds: Kind[], kindCount: number, objectCount: number, warning: string | null}} Census
 */

/** The program has stopped, or the way to it is cut. */
export class Unreachable extends Error {}

/** The board that was asked about is no longer on show. The next status tells what is. */
export class BoardGone extends Error {}

/**
 * @param {string} name
 * @param {Record<string, string | number | bigint>} [values] Numbers and commas, which need no escapes.
 */
async function request(name, values = {}) {
  const query = Object.entries(values).map(([key, value]) => `${key}=${value}`);
  let response, body;
  try {
    response = await fetch(`${name}?${query.join("&")}`);
    body = new Uint8Array(await response.arrayBuffer());
  } catch {
    throw new Unreachable("the viewer does not answer. It may have been stopped, or the tunnel to it closed");
  }
  if (response.ok) return body;
  throw response.status === 409 ? new BoardGone(textOf(body)) : new Error(textOf(body));
}

/** @param {Uint8Array} bytes */
const textOf = (bytes) => new TextDecoder().decode(bytes);

/** @param {string | null} digits */
const optionalCount = (digits) => (digits === null ? null : BigInt(digits));

/** @param {[string, string, string, string]} numbers */
const rectOf = ([x, y, width, height]) => ({ x: BigInt(x), y: BigInt(y), width: BigInt(width), height: BigInt(height) });

/** @param {Rect} rect */
const rectText = ({ x, y, width, height }) => `${x},${y},${width}x${height}`;

/** @param {Moment} moment */
const momentValues = ({ version, generation }) => ({ version, generation });

/** @returns {Promise<Status>} */
export async function fetchStatus() {
  const { board, ...status } = JSON.parse(textOf(await request("status")));
  const numbers = board && { extent: board.extent && rectOf(board.extent), generation: BigInt(board.generation) };
  return { ...status, board: board && { ...board, ...numbers } };
}

/**
 * @param {Moment} moment
 * @param {Rect} rect
 * @param {number} level
 * @returns {Promise<Picture>}
 */
export async function fetchPicture(moment, rect, level) {
  const bytes = await request("picture", { ...momentValues(moment), rect: rectText(rect), level });
  const lineEnd = bytes.indexOf("\n".charCodeAt(0));
  const head = JSON.parse(textOf(bytes.subarray(0, lineEnd)));
  return {
    version: moment.version,
    generation: BigInt(head.generation),
    rect: rectOf(head.rect),
    level: head.level,
    columns: head.columns,
    greys: bytes.subarray(lineEnd + 1),
    population: optionalCount(head.population),
    populationInView: optionalCount(head.populationInView),
    extent: head.extent && rectOf(head.extent),
  };
}

/**
 * @param {Moment} moment
 * @param {Place} place
 * @param {number} reach How many cells away the nearest live cell may be.
 * @returns {Promise<FoundObject | null>}
 */
export async function fetchObject(moment, { x, y }, reach) {
  const found = JSON.parse(textOf(await request("object", { ...momentValues(moment), at: `${x},${y}`, reach })));
  return found && { ...found, bounds: rectOf(found.bounds) };
}

/**
 * @param {Moment} moment
 * @param {Rect} rect
 */
export async function fetchRle(moment, rect) {
  return textOf(await request("rle", { ...momentValues(moment), rect: rectText(rect) }));
}

/**
 * The first call starts the census, and later ones tell how far it has come.
 * @param {Moment} moment
 * @returns {Promise<Census | {kinds: null, progress: number | null}>}
 */
export async function fetchCensus(moment) {
  return JSON.parse(textOf(await request("census", momentValues(moment))));
}

export async function stopCensus() {
  await request("stop-census");
}
