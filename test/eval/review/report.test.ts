import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions } from "playwright-core";
import { expect, type TestContext, test } from "vitest";
import { browserPage } from "../../support/browser.js";
import { tempFolder } from "../../support/files.js";
import { listen } from "../../support/registry.js";
import { evalCli } from "../support.js";
import { curated, runOf, stored, times } from "./support.js";

/** Writes the report of the latest runs and opens it. `events` has each request and console message. */
async function openReport(context: TestContext, cwd: string, options: BrowserContextOptions = {}) {
  expect((await evalCli(["report"], { cwd })).code).toBe(0);
  const page = await browserPage(context, options);
  const url = pathToFileURL(join(cwd, ".vouch/report.html")).href;
  const events: string[] = [];
  page.on("request", (request) => request.url() === url || events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  await page.goto(url);
  return { page, events };
}

test("shows held-out tasks apart, with charts to scale, in light and dark", async (context) => {
  const cwd = await curated(times("m", 12), `h m m m ${times("h", 8)}`, 4);
  const { page, events } = await openReport(context, cwd);
  expect(await page.textContent("h1")).toBe("No proven change");
  expect(await page.textContent("#held-out .figure")).toBe("0% → 25%");
  expect(await page.textContent("#seen .figure")).toBe("0% → 100%");
  expect(await page.locator("#held-out-tasks summary code").allTextContents()).toEqual([
    "t1",
    "t2",
    "t3",
    "t4",
  ]);
  const widthOf = async (part: string) =>
    (await page.locator(`#held-out .after .${part}`).boundingBox()).width;
  expect((await widthOf("fill")) / (await widthOf("track"))).toBeCloseTo(0.25);
  expect(await page.textContent("table")).toContain("Does it right.");

  const transcript = page.locator(".attempt").first();
  expect(await transcript.isVisible()).toBe(false);
  await page.locator("summary").first().click();
  expect(await transcript.innerText()).toContain("wrong {}");

  const colours = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await colours();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await colours()).not.toBe(light);
  expect(events).toEqual([]);
});

test("keeps markup as text, and makes no request, even without its content policy", async (context) => {
  let requests = 0;
  const { url } = await listen((_, response) => response.end(String(++requests)));
  const markup = `"'></title></pre></svg></style><img src=${url}><script>console.log(1)</script>&amp;${"w".repeat(200)}`;
  const run = runOf("2", "h", { model: markup, status: "stopped", error: { code: "x", message: markup } });
  const call = {
    tool: markup,
    shownAs: markup,
    arguments: { [markup]: 1 },
    status: "error",
    result: markup,
  } as const;
  run.servers[0].key = markup;
  run.plan = { overrides: [{ original_name: "right", new_description: markup, reason: markup }] };
  Object.assign(run.tasks[0], { id: markup, prompt: markup, successCriteria: markup });
  Object.assign(run.attempts[0], { task: markup, verdict: { passed: true, reason: markup, cached: false } });
  run.attempts[0].transcript.turns = [{ text: markup, calls: [call] }];

  const cwd = await stored({ ...run, id: "1", plan: null }, run);
  const { page, events } = await openReport(context, cwd, {
    bypassCSP: true,
    viewport: { width: 375, height: 700 },
  });
  await page.click("summary");
  expect(await page.locator(".call pre").allTextContents()).toEqual([markup, markup]);
  expect(await page.locator(".attempt .said").allTextContents()).toEqual([markup, markup]);
  expect(await page.title()).toContain(markup);
  expect(await page.locator("script, img, a, [src]").count()).toBe(0);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
  expect([events, requests]).toEqual([[], 0]);
});

test("writes the same files each time, with every result whole in the JSON", async () => {
  const run = runOf("1", "h m");
  const result = "long ".repeat(5000);
  run.attempts[0].transcript.turns[0].calls[0].result = result;
  const cwd = await stored(run);
  const build = async () => {
    const { stdout } = await evalCli(["report", "--json", "--out", "site/eval.html"], { cwd });
    expect(readFileSync(join(cwd, "site/eval.json"), "utf8")).toBe(stdout);
    return { report: JSON.parse(stdout), page: readFileSync(join(cwd, "site/eval.html"), "utf8") };
  };
  const { report, page } = await build();
  expect(report).toMatchObject({ conclusion: null, before: null, groups: [{ after: { hitRate: 0.5 } }] });
  expect(report.tasks[0].attempts.after[0].transcript.turns[0].calls[0].result).toBe(result);
  expect(page).toContain("21000 more characters");
  expect(await build()).toEqual({ report, page });
});

test.for(["run.html", "report.txt"])("--out %s is refused, and nothing is lost", async (out) => {
  const cwd = tempFolder({ "run.json": runOf("1", "h") });
  expect((await evalCli(["report", "run.json", "--out", out], { cwd })).code).toBe(2);
  expect(existsSync(join(cwd, out))).toBe(false);
  expect(JSON.parse(readFileSync(join(cwd, "run.json"), "utf8")).id).toBe("1");
});
