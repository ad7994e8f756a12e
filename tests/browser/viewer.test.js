// The page of `gigalife view` in Chromium, as a user works it. What it shows is compared with a plain step of Life.

import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { PHONE, assertShows, gigalife, launchBrowser, lightnessAt, newFolder, openViewer, settledView, stepped } from "./harness.js";

/** @import {Page} from "playwright-core" */

const browser = await launchBrowser();
after(() => browser.close());

const SOUP = ["--random", "150x90"];
/** @type {number[][]} */
const soup = JSON.parse(gigalife(["random", "150x90", "--to", "json", "-o", "-"]));

/** @type {(page: Page, name: string) => Promise<void>} */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @type {(page: Page, id: string, text: string | RegExp) => Promise<void>} */
const seeText = (page, id, text) => page.locator(`#${id}`, { hasText: text }).waitFor();
/** @type {(page: Page, hash: string) => Promise<unknown>} */
const setAddress = (page, hash) =>
  page.evaluate((hash) => new Promise((resolve) => {
    addEventListener("hashchange", resolve, { once: true });
    location.hash = hash;
  }), hash);
/** @param {number[][]} board */
const populationOf = (board) => board.flat().filter(Boolean).length.toLocaleString("en-US");
/** @type {(value: number, expected: number, tolerance?: number) => void} */
const assertNear = (value, expected, tolerance = 0.05) => assert(Math.abs(value - expected) <= tolerance, `${value} is not ${expected}`);

/**
 * @param {Page} page
 * @param {[number, number]} from
 * @param {[number, number]} to
 */
async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/**
 * @param {Page} page
 * @param {string} button
 */
async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await download.path());
}

/**
 * Checks that RLE has the cells of a rectangle of the board, in their places.
 * @param {string} rle
 * @param {number[][]} board
 * @param {number[]} corners The left, top, right and bottom.
 */
function assertHolds(rle, board, [left, top, right, bottom]) {
  const inside = board.flatMap((row, y) => row.flatMap((state, x) => (state && x >= left && x <= right && y >= top && y <= bottom ? [`${x} ${y}`] : [])));
  assert.deepEqual(gigalife(["convert", "-", "-", "--to", "life106"], rle).trim().split("\n").slice(1), inside);
}

test("the mouse and the keys pan and zoom, and a reload returns to the view", async (t) => {
  const { page } = await openViewer(t, browser, SOUP);
  const whole = await assertShows(page, soup);
  assert.deepEqual([whole.x, whole.y], [75, 45]);
  await seeText(page, "facts", "150 × 90 torus · B3/S23");
  await seeText(page, "population", populationOf(soup));

  await drag(page, whole.pixelOf(100, 50), whole.pixelOf(80, 60));
  const dragged = await assertShows(page, soup);
  assertNear(dragged.x, 95, 0.2);
  assertNear(dragged.y, 35, 0.2);

  await page.mouse.move(...dragged.pixelOf(120, 20));
  await page.mouse.wheel(0, -300);
  await page.locator("#scale", { hasNotText: `= ${Math.round(2 ** whole.zoom)} px` }).waitFor();
  const zoomed = await assertShows(page, soup);
  assert(zoomed.zoom > dragged.zoom + 1);
  await page.mouse.move(...dragged.pixelOf(120, 20));
  await seeText(page, "place", "120, 20");

  for (const key of ["-", "ArrowLeft", "ArrowDown"]) await page.keyboard.press(key);
  const keyed = await assertShows(page, soup);
  assert(keyed.zoom < zoomed.zoom && keyed.x < zoomed.x && keyed.y > zoomed.y);

  await page.keyboard.press("n");
  await settledView(page);
  await page.reload();
  const reloaded = await assertShows(page, stepped(soup, 1));
  assert.deepEqual([reloaded.x, reloaded.y, reloaded.zoom], [keyed.x, keyed.y, keyed.zoom]);
  await page.keyboard.press("f");
  assert.equal((await settledView(page)).zoom, whole.zoom);
});

test("on a phone, in the dark, fingers pan and pinch and every control is in the window", async (t) => {
  const { page } = await openViewer(t, browser, SOUP, { ...PHONE, colorScheme: "dark" });
  const whole = await assertShows(page, soup, true);
  const screen = await page.context().newCDPSession(page);
  const y = whole.box.y + whole.box.height / 2;
  /** @type {(type: "touchStart" | "touchMove" | "touchEnd", ...xs: number[]) => Promise<unknown>} */
  const touch = (type, ...xs) => screen.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y, id })) });
  await touch("touchStart", 165, 225);
  await touch("touchMove", 135, 255);
  await touch("touchMove", 75, 315);
  await touch("touchEnd");
  const pinched = await assertShows(page, soup, true);
  assertNear(pinched.zoom, whole.zoom + 2);
  assertNear(pinched.x, whole.x, 0.5);
  await touch("touchStart", 100);
  await touch("touchMove", 260);
  await touch("touchEnd");
  assertNear((await assertShows(page, soup, true)).x, pinched.x - 160 / 2 ** pinched.zoom);

  for (const control of await page.locator("button:visible, select, input").all()) {
    const box = await control.boundingBox();
    assert(box && box.x >= 0 && box.x + box.width <= PHONE.viewport.width && box.y + box.height <= PHONE.viewport.height);
    assert.match(await control.ariaSnapshot(), /^- \w+ "\w/);
  }
  await press(page, "Dark theme");
  await assertShows(page, soup, false);
});

test("far views are shaded by density", async (t) => {
  const board = join(newFolder(t), "half.pbm");
  // The left half is full, and the right half empty but for one cell.
  const rows = Buffer.concat(Array(4096).fill(Buffer.concat([Buffer.alloc(256, 0xff), Buffer.alloc(256)])));
  rows[2048 * 512 + 384] = 0x80;
  writeFileSync(board, Buffer.concat([Buffer.from("P4\n4096 4096\n"), rows]));
  const { page } = await openViewer(t, browser, [board]);
  await settledView(page);
  for (const zoom of [-2, -4]) {
    await setAddress(page, `x=2560&y=2048&zoom=${zoom}`);
    const { pixelOf } = await settledView(page);
    // The picture is drawn at the nearest whole pixel.
    const nearLone = [-1, 0, 1].map((down) => pixelOf(3072, 2048 + down * 2 ** -zoom));
    const [full, empty, ...near] = await lightnessAt(page, [pixelOf(1500, 2048), pixelOf(2800, 2048), ...nearLone]);
    const lone = Math.min(...near);
    assert(full < 50 && empty === 255 && lone > 100 && lone < 220, `${[full, empty, lone]}`);
    await seeText(page, "scale", `1 px = ${2 ** -zoom} cells`);
  }
});

test("it steps, plays, pauses, goes to a generation and resets", async (t) => {
  const { page } = await openViewer(t, browser, SOUP);
  await press(page, "Step");
  await assertShows(page, stepped(soup, 1));
  await page.getByLabel("Speed").selectOption("10");
  await press(page, "Play");
  await page.waitForFunction(() => Number(document.querySelector("input")?.value) >= 5);
  await press(page, "Pause");
  const { generation } = await settledView(page);
  assert.equal(await page.getByLabel("Generation").inputValue(), String(generation));
  await assertShows(page, stepped(soup, generation));
  await seeText(page, "population", populationOf(stepped(soup, generation)));

  await page.getByLabel("Generation").fill("1e2");
  await page.keyboard.press("Enter");
  await assertShows(page, stepped(soup, 100));
  await page.keyboard.press("r");
  await assertShows(page, soup);
});

test("of a board larger than memory, the part in view runs exactly, across the seam too", async (t) => {
  const { page } = await openViewer(t, browser, ["--random", "12000x12000", "--memory", "64M"]);
  await settledView(page);
  await seeText(page, "facts", "the part in view runs");
  await press(page, "Step");
  await seeText(page, "notice", /too large to run whole.*zoom in/);
  assert.equal((await settledView(page)).generation, 0);

  // The four corners of the torus meet in the middle of this board, whose own seams are too far away to matter.
  const file = join(newFolder(t), "soup.pbm");
  gigalife(["random", "12000x12000", "-o", file]);
  /** @type {(x: number, y: number) => number[][]} */
  const corner = (x, y) => JSON.parse(gigalife(["convert", file, "-", "--to", "json", "--crop", `${x},${y},80x80`]));
  const joined = [11920, 0].flatMap((y) => {
    const right = corner(0, y);
    return corner(11920, y).map((row, index) => [...row, ...right[index]]);
  });
  await setAddress(page, "x=10&y=10&zoom=4&generation=19");
  await press(page, "Step");
  await assertShows(page, stepped(joined, 20).slice(80, 140).map((row) => row.slice(80, 140)));
  await seeText(page, "population-label", "Population in view");
});

test("a click or Enter names an object, and the census leads to each kind", async (t) => {
  const file = join(newFolder(t), "zoo.pbm");
  gigalife(["convert", "--pattern", "pulsar", file, "--size", "120x80", "--at", "10,10"]);
  for (const [name, at] of [["glider", "60,15"], ["block", "90,50"], ["block", "100,60"], ["r-pentomino", "30,60"]]) {
    gigalife(["paste", file, "--pattern", name, "--at", at, "-o", file]);
  }
  const { page } = await openViewer(t, browser, [file]);
  const { pixelOf } = await settledView(page);
  await page.mouse.click(...pixelOf(61, 17));
  await seeText(page, "object", /Glider\s*xq4_153\s*Spaceship, period 4, at 60, 15/);
  await page.mouse.click(...pixelOf(13, 10));
  await seeText(page, "object", /Pulsar\s*xp3_co9nas0san9oc\w+\s*Oscillator, period 3, at 10, 10/);
  await page.mouse.click(...pixelOf(31, 61));
  await seeText(page, "object", "No settled object");
  await page.mouse.click(...pixelOf(80, 30));
  await page.locator("#object").waitFor({ state: "hidden" });

  await press(page, "Census");
  await seeText(page, "census-summary", "5 objects of 4 kinds at generation 0");
  const expected = gigalife(["census", file]).trim().split("\n").slice(1).map((line) => line.split(","));
  const rows = await page.locator("#census-kinds button").all();
  assert.equal(rows.length, expected.length);
  for (const [index, [apgcode, , , count, x, y]] of expected.entries()) {
    assert((await rows[index].innerText()).endsWith(count));
    await rows[index].click();
    await seeText(page, "object", new RegExp(`${apgcode}[^]*at ${x}, ${y}`));
    const view = await settledView(page);
    assert(view.x > Number(x) && view.x < Number(x) + 7 && view.y > Number(y) && view.y < Number(y) + 7);
  }
  await setAddress(page, "x=100&y=60&zoom=4");
  await page.locator("canvas").press("Enter");
  await seeText(page, "object", /Block\s*xs4_33\s*Still life, period 1, at 100, 60/);
});

test("a selection is copied and saved as RLE, and the view as a PNG", async (t) => {
  const { page } = await openViewer(t, browser, SOUP);
  await press(page, "Step");
  const { pixelOf, box } = await settledView(page);
  await press(page, "Select");
  await drag(page, pixelOf(100, 40), pixelOf(71, 21));
  await seeText(page, "selection-facts", "30 × 20 cells at 71, 21");
  await press(page, "Copy RLE");
  await seeText(page, "notice", "copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assertHolds(copied, stepped(soup, 1), [71, 21, 100, 40]);
  assert.equal(String(await downloaded(page, "Save RLE")), copied);

  await setAddress(page, "x=20.5&y=30.5&zoom=4");
  for (const key of ["Escape", "s", "Enter", "ArrowRight", "ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await settledView(page);
  assertHolds(String(await downloaded(page, "Save RLE")), soup, [20, 30, 28, 34]);

  const png = await downloaded(page, "Save PNG");
  assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)], ["PNG", box.width, Math.round(box.height)]);
});

test("cells near the end of the plane are told apart", async (t) => {
  const [file, far] = [join(newFolder(t), "far.lif"), 2n ** 62n - 100n];
  writeFileSync(file, `#Life 1.06\n${-far} 0\n${[0n, 1n, 2n].map((right) => `${far + right} ${far}\n`).join("")}`);
  const { page } = await openViewer(t, browser, [file]);
  assert((await settledView(page)).zoom < -50);
  await setAddress(page, `x=${far + 1n}.5&y=${far}.5&zoom=4&generation=1`);
  await settledView(page);
  await page.locator("canvas").press("Enter");
  await seeText(page, "object", new RegExp(`Blinker[^]*at ${far + 1n}, ${far - 1n}`));
});

test("it follows a checkpoint, and a name stays text", async (t) => {
  const folder = newFolder(t);
  const name = "<img src=x onerror=alert(1)>.pbm.checkpoint";
  const [file, next] = [join(folder, name), join(folder, "next.pbm")];
  /** @param {number} generation */
  const replaceWith = (generation) => {
    gigalife(["run", ...SOUP, "-g", String(generation), "-o", next]);
    renameSync(next, file);
  };
  replaceWith(2);
  const { page, program } = await openViewer(t, browser, [file]);
  await assertShows(page, stepped(soup, 2));
  await seeText(page, "following", "Following");
  replaceWith(9);
  await seeText(page, "notice", `${name} has been replaced. This is the new board, at generation 9.`);
  await assertShows(page, stepped(soup, 9));

  writeFileSync(next, readFileSync(file).subarray(0, -100));
  renameSync(next, file);
  await seeText(page, "error", /onerror.*is cut short.*still on show/);
  await assertShows(page, stepped(soup, 9));
  assert.deepEqual([await page.locator("#name").textContent(), await page.locator("img").count()], [name, 1]);

  replaceWith(12);
  await page.locator("#error").waitFor({ state: "hidden" });
  rmSync(file);
  await seeText(page, "following", "The checkpoint is gone");
  await assertShows(page, stepped(soup, 12));
  program.kill();
  await seeText(page, "error", "The viewer does not answer");
});

test("it says that it is loading, and then what is wrong with the board", async (t) => {
  const { page, program } = await openViewer(t, browser, ["-"]);
  await seeText(page, "progress", "Reading the board");
  assert(await page.getByRole("button", { name: "Play" }).isDisabled());
  program.stdin.end("x = 3, y = 3\nbo$2bo$3?!\n");
  await seeText(page, "error", "stdin:2:");
});
