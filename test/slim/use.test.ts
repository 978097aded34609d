import { expect, test } from "vitest";
import { parse } from "yaml";
import { runCli } from "../../src/cli/program.js";
import { referenceServer } from "../overlay/support.js";
import { ROOT } from "../support/cli.js";
import { testHost } from "../support/host.js";
import { project, raw, shown, slim } from "./support.js";

const task = (id: string, tool: string, server?: string) => ({
  id,
  prompt: id,
  server,
  expected_tools: [tool],
  success_criteria: "Done.",
});
const reference = (name: string) => ({ command: process.execPath, args: [referenceServer(name)] });

const cwd = project(
  { small: raw(), memory: reference("memory"), thinking: reference("sequential-thinking") },
  {
    "tasks.json": [
      ...["1", "2", "3"].map((id) => task(id, "a")),
      task("4", "b"),
      task("5", "read_graph", "memory"),
    ],
  },
);

test("slim advises on each server, and hides unused tools only where use is known", async () => {
  const report = (await slim(cwd, ["--tasks", "tasks.json", "--hide-unused", "--json"])).json();
  expect(report.servers.map(({ advice }) => advice)).toEqual([
    { load: "always", share: 0.8 },
    { load: "on-demand", share: 0.2 },
    { load: "unknown", share: null },
  ]);
  expect(shown(report)).toEqual({
    small: ["a", "b"],
    memory: ["read_graph"],
    thinking: ["sequentialthinking"],
  });
});

test("--hide-unused needs something to learn from", async () => {
  expect(await slim(cwd, ["--hide-unused"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--tasks or --from-runs"),
  });
});

test("overlay init keeps the tools that the tasks use, and those that are named", async () => {
  const host = testHost({ cwd });
  await runCli(["overlay", "init", "--server", "small", "--tasks", "tasks.json", "--keep", "grow"], host);
  const kept = parse(host.output.stdout).overrides.filter(({ hidden }) => !hidden);
  expect(kept.map(({ original_name }) => original_name)).toEqual(["a", "b", "grow"]);
});

test("overlay init does not hide every tool of a server that no task uses", async () => {
  expect(
    await runCli(["overlay", "init", "--server", "thinking", "--tasks", "tasks.json"], testHost({ cwd })),
  ).toBe(2);
});

test("overlay init keeps the tools that a saved run called", async () => {
  const host = testHost({ cwd: ROOT });
  await runCli(
    [
      "overlay",
      "init",
      "--from-runs",
      "test/compatibility/samples/run",
      "--",
      "node",
      "examples/eval/server.mjs",
    ],
    host,
  );
  const kept = parse(host.output.stdout).overrides.filter(({ hidden }) => !hidden);
  expect(kept.map(({ original_name }) => original_name)).toEqual(["get"]);
});
