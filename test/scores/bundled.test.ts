import { expect, test } from "vitest";
import { bundledScores } from "../../src/scores/bundled.js";
import { parseScores } from "../../src/scores/format.js";

test("the bundled scores are valid, and need none of the schema's defaults", () => {
  expect(parseScores(bundledScores(), "data/scores.json")).toEqual(bundledScores());
});
