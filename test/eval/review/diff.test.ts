import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Run } from "../../../src/eval/runs/format.js";
import { tempFolder } from "../../support/files.js";
import { evalCli } from "../support.js";
import { curated, runOf, stored, times } from "./support.js";

function diff(before: Run, after: Run, ...flags: string[]) {
  const cwd = tempFolder({ "a.json": before, "b.json": after });
  return evalCli(["diff", "a.json", "b.json", ...flags], { cwd });
}

test.for([
  [times("m", 6), times("h", 6), "gain", 0],
  [times("m", 5), times("h", 5), "inconclusive", 0],
  [`${times("m", 6)} h`, `${times("h", 6)} m`, "inconclusive", 0],
  [times("mmmmm", 3), times("hhhhh", 3), "inconclusive", 0],
  [times("mmh", 6), times("mhh", 6), "gain", 0],
  [times("h", 6), times("m", 6), "loss", 1],
  [times("h", 6), `${times("m", 5)} e`, "inconclusive", 0],
  ["h h", "e e", null, 3],
] as const)("%s to %s is %s", async ([before, after, conclusion, code]) => {
  const run = await diff(runOf("1", before), runOf("2", after), "--json", "--fail-on-loss");
  expect([run.json().conclusion, run.code]).toEqual([conclusion, code]);
});

test("lists what changed, the worse first, with the calls", async () => {
  const runs = [runOf("1", "m h h"), runOf("2", "h m h")] as const;
  const { stdout, code } = await diff(...runs);
  expect(code).toBe(0);
  expect(stdout).toMatch(/worse +t2 +hit → miss +called right → wrong\n +better +t1 +miss → hit/);
  expect(stdout).toContain(
    "No proven change. Of 3 tasks, 1 got better, 1 got worse and 1 stayed the same (p = 1).",
  );
  expect(stdout).not.toContain("t3");
  expect((await diff(...runs, "--verbose")).stdout).toMatch(/same +t3/);
});

test("compares only tasks that are the same, and scored, in both runs", async () => {
  const [before, after] = [runOf("1", "m m e m"), runOf("2", "m h h h")];
  after.tasks[1].slots = [];
  after.tasks[3].id = after.attempts[3].task = "new";
  const { tasks, groups, caveats } = (await diff(before, after, "--json")).json();
  expect(tasks.map(({ change }) => change)).toEqual(["same", "edited", "unscored", "added", "removed"]);
  expect(groups).toMatchObject([{ tasks: 1, before: { hitRate: 0 }, after: { hitRate: 0 } }]);
  expect(caveats).toHaveLength(4);
});

test("does not call a change of scoring a gain, and notes a change of model", async () => {
  const before = runOf("1", times("m", 8), { judgeModel: "openai:judge" });
  const { conclusion, caveats } = (
    await diff(before, runOf("2", times("h", 8), { model: "openai:new" }), "--json")
  ).json();
  expect(conclusion).toBe("inconclusive");
  expect(caveats).toEqual([
    expect.stringContaining("model differs"),
    expect.stringContaining("judge differs"),
  ]);
});

test("a run that did not finish, or was scored otherwise, cannot pass the gate", async () => {
  for (const fields of [{ status: "unfinished" }, { judgeModel: "openai:judge" }] as const) {
    const runs = [runOf("1", "h h"), runOf("2", "h e", fields)] as const;
    expect((await diff(...runs)).code).toBe(0);
    expect((await diff(...runs, "--fail-on-loss")).code).toBe(3);
  }
});

describe("after a curation", () => {
  test.for([
    ["a gain on held-out tasks is real", times("h", 12), 6, "gain"],
    ["a gain on seen tasks alone is not", `${times("m", 4)} ${times("h", 8)}`, 4, "inconclusive"],
    ["nor is one with nothing held out", times("h", 12), 0, "inconclusive"],
  ] as const)("%s", async ([, after, heldOut, conclusion]) => {
    const cwd = await curated(times("m", 12), after, heldOut);
    const store = join(cwd, ".vouch");
    for (const [names, folder] of [
      [[], cwd],
      [["c"], cwd],
      [["1", "2"], cwd],
      [[join(store, "curations/c.json")], undefined],
      [[join(store, "runs/1"), join(store, "runs/2/run.json")], undefined],
    ] as const) {
      const comparison = (await evalCli(["diff", "--json", ...names], { cwd: folder })).json();
      expect(comparison.conclusion).toBe(conclusion);
      expect(comparison.groups.map(({ tasks }) => tasks)).toEqual(heldOut ? [heldOut, 12 - heldOut] : [12]);
    }
  });

  test("a gain is not real when the record of what was held out is gone", async () => {
    const cwd = await curated(times("m", 8), times("h", 8), 0);
    rmSync(join(cwd, ".vouch/curations"), { recursive: true });
    expect((await evalCli(["diff"], { cwd })).stdout).toMatch(/No proven change.*missing/);
  });

  test("that found nothing, it says so", async () => {
    const { stdout, code } = await evalCli(["diff"], { cwd: await curated("h m", "m m", 1, "1") });
    expect(code).toBe(0);
    expect(stdout).toContain("No plan beat the baseline.");
  });
});

test("takes the two newest runs, or a named one and the newest", async () => {
  const cwd = await stored(runOf("1", "m"), runOf("2", "m"), runOf("3", "h"));
  const ids = async (...names: string[]) => {
    const { before, after } = (await evalCli(["diff", "--json", ...names], { cwd })).json();
    return [before.id, after.id];
  };
  expect([await ids(), await ids("1"), await ids("3", "1")]).toEqual([
    ["2", "3"],
    ["1", "3"],
    ["3", "1"],
  ]);
});

test.for([
  [[], 0, "There are no runs"],
  [[], 1, "no second run"],
  [["1"], 1, "no second run"],
  [["1", "absent"], 1, "There is no run absent"],
] as const)("diff %j with %i saved runs names the problem", async ([names, saved, message]) => {
  const run = await evalCli(["diff", "--json", ...names], {
    cwd: await stored(...(saved ? [runOf("1", "h")] : [])),
  });
  expect(run.code).toBe(3);
  expect(run.json().error.message).toContain(message);
});
