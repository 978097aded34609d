import { expect, test } from "vitest";
import { currentMeasurements } from "../../src/scores/history.js";
import { measurement, tool } from "../support/scores.js";

const earlier = { measuredAt: "2026-01-01T00:00:00Z", tools: [tool("read", 20), tool("sync", 90)] };
const later = { measuredAt: "2026-02-01T00:00:00Z", tools: [tool("read", 100), tool("sync", null)] };
const scoresOf = (records) => records.map((record) => record.tools.map(({ score }) => score));

test("the newest measurement wins, and a tool that it could not measure keeps its dated score", () => {
  const current = currentMeasurements([measurement(later), measurement(earlier)]);
  expect(scoresOf(current)).toEqual([[100, 90]]);
  expect(current[0].tools[1].measuredAt).toBe(earlier.measuredAt);
});

test("no score is carried across methodologies", () => {
  const records = [measurement({ ...earlier, methodology: "0.1" }), measurement(later)];
  expect(scoresOf(currentMeasurements(records))).toEqual([[100, null]]);
});

test("a record with no version is replaced whole", () => {
  const records = [earlier, later].map((fields) => measurement({ ...fields, version: null }));
  expect(scoresOf(currentMeasurements(records))).toEqual([[100, null]]);
});

test("other versions and other servers stay apart", () => {
  const records = [measurement(), measurement({ version: "2.0.0" }), measurement({ name: "other" })];
  expect(currentMeasurements(records)).toEqual(records);
});
