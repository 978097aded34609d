import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pseudonym, reporterId } from "../../src/telemetry/reporter-id.js";
import { weekName, weekNumber } from "../../src/telemetry/week.js";
import { tempFolder } from "../support/files.js";

test("the id is kept in a private file, and a damaged one is replaced", () => {
  const home = tempFolder({ ".vouch/reporter-id": "" });
  const id = reporterId({ env: {}, home });
  const path = join(home, ".vouch/reporter-id");
  expect([readFileSync(path, "utf8").trim(), statSync(path).mode & 0o777]).toEqual([id, 0o600]);
  expect(reporterId({ env: {}, home })).toBe(id);
  expect(reporterId({ env: {}, home: tempFolder() })).not.toBe(id);
});

test("CI runs and machines with no writable home are one reporter, unless they name their own", () => {
  const unwritable = join(tempFolder({ file: "" }), "file");
  const ids = [
    { env: { CI: "true" }, home: tempFolder() },
    { env: { CI: "1" }, home: tempFolder() },
    { env: {}, home: unwritable },
  ].map(reporterId);
  expect(new Set(ids).size).toBe(1);
  expect(reporterId({ env: { CI: "true", VOUCH_REPORTER_ID: "fleet" }, home: unwritable })).toBe("fleet");
});

test("a pseudonym changes with the id, the week and the server, but not with the version or the key", () => {
  const base = pseudonym("id", "2026-W52", { package: "files" });
  const others = [
    pseudonym("other", "2026-W52", { package: "files" }),
    pseudonym("id", "2026-W53", { package: "files" }),
    pseudonym("id", "2026-W52", { package: "memory" }),
  ];
  expect(new Set([base, ...others]).size).toBe(4);
  expect(pseudonym("id", "2026-W52", { key: "fs", package: "npm:files", version: "2" })).toBe(base);
});

test.each([
  ["2026-12-27T23:59:59Z", "2026-W52"],
  ["2026-12-28T00:00:00Z", "2026-W53"],
  ["2027-01-03T23:59:59Z", "2026-W53"],
  ["2027-01-04T00:00:00Z", "2027-W01"],
  ["2024-12-30T00:00:00Z", "2025-W01"],
])("%s is in the week %s", (time, name) => {
  expect(weekName(weekNumber(new Date(time)))).toBe(name);
});
