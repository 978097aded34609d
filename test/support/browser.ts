import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, onTestFinished, type TestContext } from "vitest";
import { findProgram } from "../../src/connect/sandbox/paths.js";
import { need } from "./needs.js";

const executablePath = findProgram("chromium", process.env.PATH);
let browser: Promise<Browser> | undefined;

afterAll(async () => (await browser)?.close());

/** A page in the system's Chromium, until the test ends. */
export async function browserPage(context: TestContext, options: BrowserContextOptions) {
  need(context, "Chromium", Boolean(executablePath));
  // It resolves no name, so its own background requests go nowhere.
  browser ??= chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  const page = await (await browser).newPage(options);
  onTestFinished(() => page.context().close());
  return page;
}
