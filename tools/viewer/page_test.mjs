// Drives the page in Chromium. PROGRAMS names the build folder.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const MARKUP = `</script><img src=x onerror="document.title='run'">`;
const folder = mkdtempSync(join(tmpdir(), "simcheck-"));
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const corpus = fileURLToPath(new URL("../../corpus/records", import.meta.url));
const problems = [];
let pages = 0;

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
  assert.deepEqual(problems, []);
});

/** Runs a command that writes a page, and opens that. */
async function openPage(program, words, { hash = "", ...options } = {}) {
  const path = join(folder, `${++pages}.html`);
  execFileSync(join(process.env.PROGRAMS, program), [...words, "-o", path], { stdio: "pipe" });
  await Promise.all(browser.contexts().map((context) => context.close()));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  await page.goto(pathToFileURL(path).href + hash);
  return page;
}

function open(lines, { model = "rally", ...options } = {}) {
  const path = join(folder, `${++pages}.record`);
  writeFileSync(path, `SIMCHECK_RECORD 1\nmodel ${model}\n${lines}\nend\n`);
  return openPage("viewer-models", ["view", path], options);
}

const frames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => requestAnimationFrame(done)))));
const texts = (page, selector) => page.locator(selector).allTextContents();

/** The texts in sight that cover another text or a bar, or run past the diagram's right edge. */
function clashes(page) {
  return page.evaluate(() => {
    const boxes = (selector) =>
      [...document.querySelectorAll(selector)]
        .map((element) => ({ element, box: element.getBoundingClientRect() }))
        .filter(({ box }) => box.width > 0);
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    const words = boxes("#canvas text");
    const bars = boxes("#canvas rect:is(.work, .wait, .hold, .connection, .culprit)");
    const edge = document.getElementById("canvas").getBoundingClientRect().right;
    return words
      .filter(({ box }, i) => box.right > edge + 1 || [...words.slice(i + 1), ...bars].some((other) => overlap(box, other.box)))
      .map(({ element }) => element.textContent);
  });
}

const selected = (page) => page.textContent("#panel h1");
const drawnSteps = (page, selector = "") =>
  page.$$eval(`[data-step]${selector}`, (rows) => rows.map((row) => Number(row.dataset.step)));

test("users' text stays text", async () => {
  const page = await open("");
  assert.equal(await page.title(), "rally fails <i>in play</i>");
  assert.equal(await page.textContent("#message"), MARKUP);
  assert.equal(await page.textContent("#panel li"), `stroke 6. ${MARKUP}`);
  assert.equal(await page.locator("img, b:not(#facts b), i").count(), 0);
});

test("keys and clicks step through the run", async () => {
  const page = await open("");
  assert.equal(await selected(page), "Step 6");
  assert.deepEqual(await drawnSteps(page, ".failing"), [6]);
  await page.keyboard.press("ArrowUp");
  assert.equal(await selected(page), "Step 5");
  assert.match(await page.textContent("#panel"), /strokes4 → 5/);
  await page.keyboard.press("Home");
  assert.equal(await selected(page), "Start");
  await page.click("#next");
  assert.equal(await page.textContent("#panel .changed"), "strokes1");
  await page.locator('[data-step="3"] .action').first().click();
  assert.equal(await selected(page), "Step 3");
});

test("a step that is no cause is dimmed, until that is switched off", async () => {
  const page = await open("- yawn umpire");
  assert.deepEqual(await drawnSteps(page, ".dim"), [1]);
  await page.keyboard.press("d");
  assert.deepEqual(await drawnSteps(page, ".dim"), []);
});

test("search, filters and zoom", async () => {
  const page = await open("");
  await page.keyboard.press("/");
  await page.keyboard.type("STROKE 2.");
  await page.keyboard.press("Enter");
  assert.equal(await selected(page), "Step 2");
  await page.check("#only-matches");
  assert.deepEqual(await drawnSteps(page), [2]);
  await page.fill("#search", "");
  await page.locator("#lanes button").nth(0).click();
  assert.deepEqual(await drawnSteps(page), [1, 3, 5]);
  assert.equal(await page.textContent("#status"), "3 of 6 steps");

  const height = async () => (await page.locator('[data-step="1"] .action').first().boundingBox()).height;
  const before = await height();
  await page.click("#zoom-in");
  assert.ok((await height()) > 1.1 * before);
});

test("it follows the reader's choice of light or dark", async () => {
  const paper = async (colorScheme) =>
    (await open("", { colorScheme })).evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper("light"), "rgb(255, 255, 255)");
  assert.equal(await paper("dark"), "rgb(20, 24, 30)");
});

test("of 100,000 steps only those on the screen are drawn", async () => {
  const page = await open("plan strokes=100000");
  assert.equal(await selected(page), "Step 100000");
  await page.fill("#search", "stroke 54321.");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("#panel .changed"), "strokes54321");
  assert.ok((await drawnSteps(page)).includes(54321));
  assert.ok((await page.locator("#canvas *").count()) < 1000);
});

test("the keyboard alone searches, filters, and scrolls the panel", async () => {
  const page = await open("", { viewport: { width: 1280, height: 260 } });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const seek = async (text) => {
    await press("/");
    await page.keyboard.type(text);
    await press("Enter");
    return selected(page);
  };
  assert.equal(await seek("strokes=4"), "Step 4");
  assert.equal(await seek("2"), "Step 2");
  assert.equal(await seek("hit"), "Step 3");
  await press("n");
  assert.equal(await selected(page), "Step 4");
  await press("Tab", "Enter");
  assert.equal(await page.textContent("#status"), "3 of 6 steps, 3 matching");
  await press("Escape");
  assert.equal(await page.textContent("#status"), "6 steps");
  await press("2");
  assert.equal(await page.textContent("#status"), "3 of 6 steps");
  await press("Escape", "p", "End");
  await page.waitForFunction(() => document.getElementById("panel").scrollTop > 0);
  assert.equal(await selected(page), "Step 4");
});

const CRASH = "- write server\n- write server\n- wait server\n- wait server\n- wait server\n- crash server\n- restart server\n- ask client";

test("a crash names what it lost, and a restart shows only what differs", async () => {
  const page = await open(`known "a sample"\n${CRASH}\nfails durable`, { model: "store", hash: "#step-7" });
  assert.equal(await selected(page), "Step 7");
  assert.deepEqual(await texts(page, "#panel .changed"), ["log[0]"]);
  assert.deepEqual(await texts(page, "#facts :is(p, li, pre)"), [
    "Known: a sample",
    "lost server the last entry: step 2, as step 6 shows",
    "wants_answer=false",
  ]);
  await page.click("#facts a");
  await page.waitForFunction(() => document.querySelector("#panel h1").textContent === "Step 2");
  await page.keyboard.press("j");
  assert.ok(page.url().endsWith("#step-5"));
});

test("waits are folded, until that is switched off", async () => {
  const page = await open(CRASH, { model: "store" });
  assert.deepEqual(await drawnSteps(page), [0, 1, 2, 5, 6, 7, 8]);
  assert.match(await page.textContent('[data-step="5"]'), /3 waits, from step 3/);
  await page.keyboard.press("f");
  assert.equal((await drawnSteps(page)).length, 9);
});

test("a lasso shows its goal, its loop and who is stuck, and blames no step", async () => {
  const page = await open(`plan wants_answer=true\n${CRASH}\nloop\n- ask client\nfails answered`, { model: "store" });
  assert.equal(await selected(page), "End");
  assert.equal(await page.locator("#canvas .loop").count(), 1);
  const facts = (await texts(page, "#facts li")).join("\n");
  assert.match(facts, /answered has been wanted and unmet since: step 8/);
  assert.match(facts, /for ever, from: step 9/);
  assert.match(facts, /server has not changed since: step 7/);
  assert.deepEqual(await clashes(page), []);
});

test("a long value is whole, and each of many steps has its own changes", async () => {
  const page = await open("- write server\n".repeat(1500), { model: "store", hash: "#step-1400" });
  const entries = Array.from({ length: 1400 }, (_, i) => i).join(" ");
  assert.ok((await texts(page, "#panel .changed")).includes(`log[${entries}]`));
  assert.ok((await texts(page, "#panel h2")).includes("Changed"));
});

async function checkLayout(page, name) {
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await frames(page);
    for (const key of ["Home", "End"]) {
      await page.keyboard.press(key);
      assert.deepEqual(await clashes(page), []);
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const lane = await page.locator("#lanes button").first().boundingBox();
    assert.ok(lane.x + 30 < width, "a lane is in sight");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}.png`) });
  }
  await page.keyboard.press("1");
  assert.ok((await drawnSteps(page)).length > 0);
}

// The corpus has a folder for each model, and so has most kinds of model.
for (const model of readdirSync(corpus)) {
  const record = readdirSync(join(corpus, model)).find((name) => name.endsWith(".record"));
  test(`${model}: no labels overlap, on a wide screen or a narrow one`, async (context) => {
    let page;
    try {
      page = await openPage("simcheck", ["view", join(corpus, model, record)]);
    } catch (error) {
      // Some examples are built only where their library is installed, or into a program of their own.
      // Others need a real server.
      if (!/unknown model|cannot run/.test(error.stderr)) throw error;
      return context.skip("this build of simcheck lacks the model, or its server");
    }
    await checkLayout(page, model);
  });
}

/** Searches for a failure, and opens its page. Nothing if this machine cannot run that search. */
async function openFinding(program, model, ...options) {
  const path = join(process.env.PROGRAMS, program);
  if (!existsSync(path)) return null;
  const search = spawnSync(path, ["check", model, "--seed", "1", "--json", "--corpus", join(folder, `${++pages}`), ...options]);
  if (/does not let|unknown model/.test(search.stderr)) return null;
  assert.equal(search.status, 3);
  const page = await openPage(program, ["view", JSON.parse(search.stdout).failures[0].record]);
  await checkLayout(page, model);
  await page.keyboard.press("Escape");
  return page;
}

test("a race shows both sides, with their source lines", async (context) => {
  const page = await openFinding("threads-planted", "unguarded-counter");
  if (!page) return context.skip("real threads need x86-64");
  const sides = (await texts(page, "#facts li")).filter((fact) => fact.startsWith("race"));
  assert.equal(sides.length, 2);
  for (const side of sides) assert.match(side, /\.cpp:\d+/);
});

test("a deadlock shows who holds and who waits for each lock, and the preemption", async (context) => {
  const page = await openFinding("threads-planted", "lock-order");
  if (!page) return context.skip("real threads need x86-64");
  assert.equal(await page.locator("#canvas rect.hold").count(), 2);
  assert.ok((await page.locator("#canvas rect.wait").count()) >= 2);
  assert.match(await page.textContent("#canvas"), /preempted/);
});

test("programs show their connections, their output and the writes that were lost", async (context) => {
  const server = join(process.env.PROGRAMS, "ledger-server");
  const client = join(corpus, "../../examples/programs/ledger/client.py");
  const settings = [`servers=["${server} --bug no-sync"]`, `clients=["python3 ${client} n1"]`, "faults.crashes=1"];
  const page = await openFinding("simcheck", "programs", ...settings.flatMap((setting) => ["--set", setting]));
  if (!page) return context.skip("this machine cannot trace programs");
  assert.ok((await page.locator("#canvas rect.connection").count()) > 0);
  assert.match(await page.textContent("#canvas"), /was acknowledged/);
  assert.match(await page.textContent("#facts"), /lost.*ledger\.log/);
});

test("plots fit a narrow screen, and give each station's total", async () => {
  const network = join(corpus, "../fuzz/line-json/stations.json");
  const page = await openPage("simcheck", ["simulate", network, "--seed", "1", "--completions", "5000"], { viewport: { width: 390, height: 800 } });
  assert.ok((await texts(page, ".whole")).some((label) => label.endsWith(", all classes")));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "plots.png") });
});
