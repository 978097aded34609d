import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { wilsonInterval } from "../../src/core/statistics.js";
import { TRIALS } from "../../src/measure/examiner.js";
import { FAULTS, LESSER_FINDINGS, REMARKS } from "../../src/measure/findings.js";
import { MAX_INVALID_OF_A_KIND, MAX_VARIANTS } from "../../src/measure/inputs/plan.js";
import { SMALL_ENUM } from "../../src/measure/inputs/values.js";
import { REASONS } from "../../src/measure/reasons.js";
import { METHODOLOGY, SCORING } from "../../src/measure/score.js";
import { ROOT } from "../support/cli.js";

const page = readFileSync(join(ROOT, `docs/methodology/v${METHODOLOGY}.md`), "utf8");

/** The rows of the tables under a heading, without their header rows. */
function rowsUnder(heading: string) {
  const section = page.split(`\n## ${heading}\n`)[1].split("\n## ")[0];
  const rows = section.replace(/^\|.*\n\|[-| ]+$/gm, "").match(/^\|.*\|$/gm);
  return rows.map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll("`", "")),
  );
}

test("the page has exactly the code's faults, findings, points and reasons", () => {
  expect(rowsUnder("Faults").map((row) => row.slice(0, 2))).toEqual(
    Object.entries(FAULTS).map(([code, { message }]) => [code, message]),
  );
  expect(rowsUnder("Lesser findings")).toEqual([
    ...Object.entries(LESSER_FINDINGS).map(([code, { points, message }]) => [code, String(points), message]),
    ...Object.entries(REMARKS).map(([code, { message }]) => [code, message]),
  ]);
  expect(rowsUnder("Reasons for no score")).toEqual(Object.entries(REASONS));
});

test("the page has the code's bounds on a score", () => {
  const { brokenLowest, brokenHighest, lesserFloor } = SCORING;
  expect(rowsUnder("Verdicts")[0][1]).toBe(`${brokenLowest} to ${brokenHighest}`);
  expect(page).toContain(`scores ${brokenLowest} + ${brokenHighest - brokenLowest} × _share_`);
  expect(page).toContain(`never take it below ${lesserFloor},`);
});

test("the page has the code's numbers of calls", () => {
  expect(page).toContain(`an enum of up to ${SMALL_ENUM}.`);
  expect(rowsUnder("Inputs").map(([, calls]) => calls.match(/\d+/g).map(Number))).toEqual([
    [TRIALS.search, TRIALS.searchUnsealed],
    [TRIALS.readOnlyRepeats, TRIALS.slowRepeats],
    [TRIALS.writingRepeats],
    [TRIALS.unsteadyRepeats],
    [MAX_VARIANTS],
    [MAX_INVALID_OF_A_KIND],
    [MAX_INVALID_OF_A_KIND],
    [TRIALS.confirmations],
  ]);
});

test.each([
  [0, 10, 0, 0.2775],
  [5, 10, 0.2366, 0.7634],
  [10, 10, 0.7225, 1],
])("the Wilson interval of %i in %i is the textbook one", (successes, trials, low, high) => {
  expect(wilsonInterval(successes, trials)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
});
