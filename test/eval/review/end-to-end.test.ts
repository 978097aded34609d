import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { vouch } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { KEYS, libraryBrain, serveProvider } from "../../support/providers.js";
import { EXAMPLE_TASKS, UNCONFINED } from "../support.js";

test("a curation of the example is compared and reported as curate itself reports it", async () => {
  const cwd = tempFolder();
  const { flags } = await serveProvider(libraryBrain);
  const run = (...args: string[]) => vouch(["eval", ...args], { cwd, env: KEYS });
  const curate = [
    "curate",
    "--tasks",
    EXAMPLE_TASKS,
    ...flags(),
    ...UNCONFINED,
    "--iterations",
    "1",
    "--tag",
    "writes",
  ];
  const { results } = (await run(...curate, "--out", "plan.yaml", "--json")).json();

  const { groups, tasks } = (await run("diff", "--json")).json();
  const ratesOf = ({ before, after }) => [before.hitRate, after.hitRate];
  expect(groups.map(ratesOf)).toEqual([results.heldOut, results.seen].map(ratesOf));
  expect(tasks).toContainEqual(expect.objectContaining({ change: "better", group: "held-out" }));

  expect(await run("report")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(".vouch/report.html"),
  });
  const report = JSON.parse(readFileSync(join(cwd, ".vouch/report.json"), "utf8"));
  expect(report.groups).toEqual(groups);
  expect(report.tools).toContainEqual(expect.objectContaining({ tool: "util", after: null }));
  expect(readFileSync(join(cwd, ".vouch/report.html"), "utf8")).toContain("Lend B3 to M3.");
});
