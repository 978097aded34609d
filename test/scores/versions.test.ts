import { expect, test } from "vitest";
import { chooseVersion, higherReleases, inVersionOrder } from "../../src/scores/versions.js";
import { measurement } from "../support/scores.js";

/** Each is measured a day after the one before it. */
function measured(type, versions) {
  return versions.map((version, day) =>
    measurement({ type, version, measuredAt: `2026-12-1${day}T00:00:00Z` }),
  );
}

test.each([
  ["npm", ["1.10.0", "1.9.0"], {}, "1.10.0"],
  ["npm", ["2026.8.31", "2025.12.18"], {}, "2026.8.31"],
  ["npm", ["1.0.0", "2.0.0-beta.1"], {}, "1.0.0"],
  ["npm", ["2.0.0-beta.1"], {}, undefined],
  ["npm", ["1.0.0", "2.0.0-beta.1"], { version: "2.0.0-beta.1" }, "2.0.0-beta.1"],
  ["npm", ["1.0.0", null], { version: "1.0.1" }, undefined],
  ["npm", ["1.2.0", "1.4.0", "2.0.0"], { range: "^1.2" }, "1.4.0"],
  ["npm", ["2.0.0", null], { range: "^1.2" }, undefined],
  ["npm", ["2.0.0-beta.2"], { range: "^2.0.0-beta.1" }, undefined],
  ["npm", ["1.0.0"], { range: "not a range" }, undefined],
  ["pypi", ["1.0.post1", "1.0", "1.1rc1", "1.1.dev3"], {}, "1.0.post1"],
  ["pypi", ["1!0.1", "2026.1"], {}, "1!0.1"],
  ["pypi", ["1.0.0"], { version: "1.0" }, "1.0.0"],
  ["pypi", ["2025.1.7"], { version: "2025.01.07" }, "2025.1.7"],
  ["pypi", ["1.4.2", "1.5.0", "odd"], { range: "~=1.4.0" }, "1.4.2"],
  ["pypi", ["1.4", "1.9", "2.0"], { range: ">=1,<2,!=1.9" }, "1.4"],
  ["pypi", ["odd"], { range: "==1.*" }, undefined],
  ["oci", ["v1.10.0", "v1.9.0", "v2.0.0-rc1"], {}, "v1.10.0"],
  ["oci", ["1.2.0"], { version: "1.2" }, undefined],
  ["oci", ["sha256:ff", "sha256:aa"], {}, "sha256:aa"],
  ["oci", ["sha256:ff", "sha256:aa"], { version: "sha256:ff" }, "sha256:ff"],
  ["oci", ["1.0.0", "sha256:aa"], {}, "sha256:aa"],
  ["oci", ["sha256:aa", "1.0.0"], {}, "1.0.0"],
  ["git", ["9999999", "1111111"], {}, "1111111"],
  ["go", ["v0.10.0", "v0.9.0", "v0.11.0-0.20261201000000-abcdef123456"], {}, "v0.10.0"],
  ["nuget", ["1.0.0.10", "1.0.0.9", "1.1.0-Beta"], {}, "1.0.0.10"],
  ["nuget", ["1.0.0-Beta"], { version: "1.0-beta" }, "1.0.0-Beta"],
  ["nuget", ["1.2.5", "1.20.0"], { range: "1.2.*" }, "1.2.5"],
  ["nuget", ["1.0.0", "1.5.0", "2.0.0"], { range: "[1.0, 2.0)" }, "1.5.0"],
  ["nuget", ["1.0.0"], { range: "(1.0,)" }, undefined],
  ["remote", [null], {}, null],
])("%s: of %j, %j takes %s", (type, versions, wanted, expected) => {
  const chosen = chooseVersion(measured(type, versions), { version: null, range: null, ...wanted });
  expect(chosen?.version).toBe(expected);
});

test("higher releases leave out prereleases and versions with no order", () => {
  const all = measured("oci", [
    "1.2.0",
    "1.10.0",
    "1.3.0",
    "1.1.0",
    "1.4.0-rc1",
    "1.5.0-alpine",
    "sha256:aa",
  ]);
  expect(higherReleases(all, all[0]).map(({ version }) => version)).toEqual(["1.3.0", "1.10.0"]);
  expect(higherReleases(all, all[6])).toEqual([]);
});

test("a prerelease stands before its release", () => {
  const all = measured("nuget", ["1.0.0", "1.0.0-rc.10", "1.0.0-rc.9"]);
  expect(inVersionOrder(all).map(({ version }) => version)).toEqual(["1.0.0-rc.9", "1.0.0-rc.10", "1.0.0"]);
});
