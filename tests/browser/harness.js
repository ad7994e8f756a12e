// Starts `gigalife view` and a page on it, and reads what the page shows.
// GIGALIFE names the program, by default that of `cargo build`. CHROMIUM names the browser, by default `chromium` on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

/**
 * @import {TestContext} from "node:test"
 * @import {Browser, BrowserContextOptions, Page} from "playwright-core"
 */

const PROGRAM = process.env.GIGALIFE ?? fileURLToPath(new URL("../../target/debug/gigalife", import.meta.url));
const LAPTOP = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * An empty folder that lasts as long as the test.
 * @param {TestContext} test
 */
export function newFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "gigalife-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/**
 * @param {string[]} words
 * @param {string} [input]
 */
export const gigalife = (words, input) => execFileSync(PROGRAM, words, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });

/**
 * Opens a page on `gigalife view`. The test fails if the page throws, or asks anything of another address.
 * @param {TestContext} test
 * @param {Browser} browser
 * @param {string[]} words
 * @param {BrowserContextOptions} device
 */
export async function openViewer(test, browser, words, device = LAPTOP) {
  const program = spawn(PROGRAM, ["view", "--no-open", ...words], { stdio: ["pipe", "pipe", "ignore"] });
  test.after(() => program.kill());
  const [address] = await once(createInterface(program.stdout), "line");
  const context = await browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  test.after(() => context.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(address);
  return { page, program, address };
}

/**
 * Waits until the page shows what it has been asked for and has written its address. Returns the view from there.
 * @param {Page} page
 */
export async function settledView(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.locator("canvas[aria-busy=false]").waitFor();
  await page.locator("#progress").waitFor({ state: "hidden" });
  // The page writes its address within 350 ms. A timer of its own fires after that, however busy the machine is.
  const hash = await page.evaluate(() => new Promise((resolve) => setTimeout(() => resolve(location.hash), 400)));
  const values = new URLSearchParams(hash.slice(1));
  const box = await page.locator("canvas").boundingBox();
  assert(box);
  const [x, y, zoom, generation] = ["x", "y", "zoom", "generation"].map((name) => Number(values.get(name)));
  /** The middle of a cell, in the window. @type {(column: number, row: number) => [number, number]} */
  const pixelOf = (column, row) => [
    box.x + box.width / 2 + (column + 0.5 - x) * 2 ** zoom,
    box.y + box.height / 2 + (row + 0.5 - y) * 2 ** zoom,
  ];
  return { x, y, zoom, generation, box, pixelOf };
}

/**
 * How light the canvas is at these points of the window, from 0 to 255.
 * @param {Page} page
 * @param {[number, number][]} points
 */
export function lightnessAt(page, points) {
  return page.locator("canvas").evaluate((canvas, points) => {
    const context = canvas instanceof HTMLCanvasElement && canvas.getContext("2d");
    if (!context) throw new Error("there is no canvas");
    const { data, width } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    const { left, top } = canvas.getBoundingClientRect();
    const offsets = points.map(([x, y]) => Math.floor((y - top) * devicePixelRatio) * width + Math.floor((x - left) * devicePixelRatio));
    return offsets.map((offset) => data[4 * offset + 1]);
  }, points);
}

/**
 * Checks every cell in view against the `board`, and returns the view.
 * @param {Page} page
 * @param {number[][]} board
 */
export async function assertShows(page, board, isDark = false) {
  const view = await settledView(page);
  const { x: left, y: top, width, height } = view.box;
  const cells = board.flatMap((row, y) => row.map((state, x) => ({ x, y, state, point: view.pixelOf(x, y) })));
  const inView = cells.filter(({ point: [x, y] }) => x >= left && x < left + width - 1 && y >= top && y < top + height - 1);
  assert(inView.some((cell) => cell.state === 1));
  const lightness = await lightnessAt(page, inView.map((cell) => cell.point));
  const wrong = inView.filter(({ state }, index) => (lightness[index] > 128 === isDark) !== (state === 1));
  assert.deepEqual(wrong.slice(0, 5), []);
  return view;
}

/**
 * The reference: Life on a torus, cell by cell.
 * @param {number[][]} board
 * @param {number} generations
 * @returns {number[][]}
 */
export function stepped(board, generations) {
  const [height, width] = [board.length, board[0].length];
  /** @type {(x: number, y: number) => number} */
  const next = (x, y) => {
    let neighbours = -board[y][x];
    for (const down of [-1, 0, 1]) {
      for (const right of [-1, 0, 1]) neighbours += board[(y + down + height) % height][(x + right + width) % width];
    }
    return Number(neighbours === 3 || (neighbours === 2 && board[y][x] === 1));
  };
  return generations === 0 ? board : stepped(board.map((row, y) => row.map((_, x) => next(x, y))), generations - 1);
}
