import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Transcript } from "../../../src/eval/agent/transcript.js";
import { assess, type Judgement } from "../../../src/eval/trial/judge.js";
import { checkQuotes } from "../../../src/eval/trial/quotes.js";
import { AXES, AXIS_NAMES, TELLS } from "../../../src/eval/trial/rubric.js";
import { ROOT } from "../../support/cli.js";

const transcript: Transcript = {
  prompt: "Find the atlas.",
  ending: "answered",
  tokens: { input: 0, output: 0 },
  turns: [
    {
      text: "",
      calls: [{ tool: "get", arguments: { id: "B9" }, status: "ok", result: 'No "B9"\n  here <b>.' }],
    },
    { text: "B9 is on shelf four. 本は棚にあります", calls: [] },
  ],
};

test.for([
  ["on shelf four", 2, 2],
  ["on shelf four", 1, 2],
  ["on shelf four", 7, 2],
  ["B9", 2, 2],
  ["棚に", 2, 2],
  ['get {"id": "B9"}', 1, 1],
  ['No "B9" here', 1, 1],
  ['No \\"B9\\"\\n  here \\u003cb\\u003e', 1, 1],
  ["on shelf five", 2, null],
  ["On Shelf Four", 2, null],
  ["B9 is … four", 2, null],
  ["helf", 2, null],
  ["here <b>. B9 is", 1, null],
  ["Find the atlas.", 1, null],
  ["", 1, null],
  [" . ", 2, null],
] as const)("%j, said to be in turn %i, is in turn %s", ([quote, turn, found]) => {
  const { tells, droppedTells } = checkQuotes([{ tell: "stall", turn, quote, explanation: "." }], transcript);
  expect(tells.map((tell) => tell.turn)).toEqual(found === null ? [] : [found]);
  expect(droppedTells).toBe(found === null ? 1 : 0);
});

test("errors have no score when no call failed", () => {
  const axes = Object.fromEntries(AXIS_NAMES.map((name) => [name, { score: 2, reason: ".", change: "." }]));
  const wire = { name: null, instructions: null, tools: [], resources: [] };
  const assessed = assess({ tells: [], axes } as Judgement, { wire, transcript, probes: [] });
  expect(assessed.axes).toMatchObject({
    errors: { basis: "not-observed", score: null },
    prior: { score: 2 },
  });
});

test("the methodology has the words that the judge is given", () => {
  const page = readFileSync(join(ROOT, "docs/methodology/trial.md"), "utf8").replace(/ +/g, " ");
  for (const { title, question, levels } of Object.values(AXES)) {
    expect(page).toContain(`### ${title}\n\n${question}`);
    expect(page).toContain(levels.map((level, score) => `| ${score} | ${level} |`).join("\n"));
  }
  for (const [name, meaning] of Object.entries(TELLS)) expect(page).toContain(`| \`${name}\` | ${meaning} |`);
});
