import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { taskText } from "../../src/eval/generate/task-text.js";
import { printableLines } from "../../src/output/text.js";
import { tempFolder } from "../support/files.js";
import { type Answer, scripted, serveProvider, untrustedIn } from "../support/providers.js";
import { EXAMPLE_SERVER, evalCli, task } from "./support.js";

const draft = (id: string, tools: unknown[], fields = {}) =>
  task(id, tools, { success_criteria: "It works.", ...fields });
const drafts = (...tasks: unknown[]) => ({ json: { tasks } });

async function generate(answers: Answer[], flags: string[], cwd = tempFolder()) {
  const provider = await serveProvider(scripted(...answers));
  const args = ["generate", "--no-sandbox", ...provider.flags(), ...flags, ...EXAMPLE_SERVER];
  return { ...(await evalCli(args, { cwd })), requests: provider.requests };
}

test("drafts are checked against the tool list, and made up for", async () => {
  const first = drafts(
    draft("Good One", [["get", "get_item"]]),
    draft("unknown", ["fetch"]),
    draft("writes", ["proc"]),
    draft("giveaway", ["query_v2"], { prompt: "Call query_v2." }),
    draft("twin", ["get"], { prompt: "good one" }),
    draft("empty", []),
  );
  const second = drafts(draft("good-one", ["report"]), draft("spare", ["util"]));
  const { code, json, requests } = await generate([first, second], ["--count", "2", "--json"]);
  expect([code, json().tasks.map(({ id }) => id)]).toEqual([0, ["good-one", "good-one-2"]]);
  expect(json().dropped.map(({ id }) => id)).toEqual(["unknown", "writes", "giveaway", "twin", "empty"]);
  expect(json().uncovered).toEqual(["query", "query_v2", "lookup", "util"]);
  expect(untrustedIn(requests[0].prompt)[0].map(({ name }) => name)).not.toContain("proc");
  expect(requests[1].prompt).toContain("is not declared read-only");
});

test("writes need --allow-writes, and a provider error keeps the drafts so far", async () => {
  const flags = ["--allow-writes", "--out", "t.yaml"];
  const { code, cwd, stderr } = await generate([drafts(draft("lend", ["proc"])), { status: 500 }], flags);
  expect([code, stderr]).toEqual([3, expect.stringContaining("HTTP 500")]);
  expect(parse(readFileSync(join(cwd, "t.yaml"), "utf8"))).toMatchObject([{ id: "lend", tags: ["writes"] }]);

  const again = await generate([], flags, cwd);
  expect([again.code, again.requests, again.stderr]).toEqual([
    2,
    [],
    expect.stringContaining("exists already"),
  ]);
});

test("no usable draft is exit 3", async () => {
  const { code, stdout, stderr } = await generate([drafts(draft("a", ["none"]))], []);
  expect([code, stdout, stderr]).toEqual([3, "", expect.stringContaining("No draft could be used")]);
});

test("any text is written so that it reads back the same, and is inert in a terminal", () => {
  const awkward = fc.constantFrom(
    "no",
    "1e3",
    "a: b",
    "a, b]",
    "# x",
    "~",
    "2026-01-01",
    "\u001b[2J",
    "::error::x",
    "a\nb",
    "<<",
    "=",
  );
  const text = fc.oneof(awkward, fc.string(), fc.string({ unit: "binary" }));
  const property = fc.property(text, text, (prompt, name) => {
    const tasks = [draft("a", [name, [name, "b"]], { prompt })];
    const written = taskText(tasks, "model");
    for (const version of ["1.1", "1.2"] as const) expect(parse(written, { version })).toEqual(tasks);
    expect(printableLines(written)).toBe(written);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
