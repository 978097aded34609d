import pep440 from "@renovatebot/pep440";
import compareSemver from "semver/functions/compare.js";
import parseSemver from "semver/functions/parse.js";
import satisfiesSemver from "semver/functions/satisfies.js";

/** How one ecosystem spells and orders its versions. */
export interface VersionScheme {
  /** False for what has no place in the order, such as a digest, a commit or a named tag. */
  isOrdered(version: string): boolean;
  /** For ordered versions only. */
  compare(a: string, b: string): number;
  /** Whether two ordered versions that compare as equal are one release, as `1.0` and `1.0.0` are on PyPI. */
  hasSynonyms: boolean;
  isPrerelease(version: string): boolean;
  /** False when the range cannot be read: no score is better than another version's. */
  satisfies(version: string, range: string): boolean;
}

const semantic: VersionScheme = {
  isOrdered: (version) => parseSemver(version) !== null,
  compare: compareSemver,
  hasSynonyms: true,
  isPrerelease: (version) => Boolean(parseSemver(version)?.prerelease.length),
  satisfies: satisfiesSemver,
};

const python: VersionScheme = {
  isOrdered: (version) => pep440.valid(version) !== null,
  compare: pep440.compare,
  hasSynonyms: true,
  isPrerelease: (version) => pep440.explain(version)?.is_prerelease === true,
  satisfies: (version, range) => python.isOrdered(version) && pep440.satisfies(version, range),
};

const DOTTED = /^v?(\d+(?:\.\d+)*)(?:-([\w.-]+))?(?:\+[\w.-]+)?$/i;

function compareDotted(a: string, b: string): number {
  const [, numbersOfA = "", labelOfA = ""] = DOTTED.exec(a) ?? [];
  const [, numbersOfB = "", labelOfB = ""] = DOTTED.exec(b) ?? [];
  const [left, right] = [numbersOfA.split("."), numbersOfB.split(".")];
  for (let place = 0; place < Math.max(left.length, right.length); place++) {
    const difference = Number(left[place] ?? 0) - Number(right[place] ?? 0);
    if (difference !== 0) return difference;
  }
  // A release comes after its prereleases.
  if (!labelOfA || !labelOfB) return labelOfB.length - labelOfA.length;
  return labelOfA.localeCompare(labelOfB, "en", { numeric: true, sensitivity: "base" });
}

const nuget: VersionScheme = {
  isOrdered: (version) => DOTTED.test(version),
  compare: compareDotted,
  hasSynonyms: true,
  isPrerelease: (version) => DOTTED.exec(version)?.[2] !== undefined,
  satisfies: (version, range) => DOTTED.test(version) && isInNugetRange(version, range.replaceAll(" ", "")),
};

/** A floating version (`1.2.*`) or an interval (`[1.0,2.0)`). */
function isInNugetRange(version: string, range: string): boolean {
  const prefix = /^((?:\d+\.)*)\*(?:-\*)?$/.exec(range)?.[1];
  if (prefix !== undefined) return `${version}.0.`.startsWith(prefix);
  const [, open, low = "", high = low, close] = /^([[(])([^,]*)(?:,([^,]*))?([\])])$/.exec(range) ?? [];
  if (!open || [low, high].some((end) => end && !DOTTED.test(end))) return false;
  const overLow = low ? compareDotted(version, low) : 1;
  const underHigh = high ? compareDotted(high, version) : 1;
  return (open === "[" ? overLow >= 0 : overLow > 0) && (close === "]" ? underHigh >= 0 : underHigh > 0);
}

const PRERELEASE_LABEL = /^(alpha|beta|rc|pre|preview|dev|next|canary|nightly|snapshot)(?![a-z])/i;

/** Image tags, git refs and the rest: free text, with an order only where it reads as a release number. */
const tags: VersionScheme = {
  isOrdered(version) {
    const [, numbers, label] = DOTTED.exec(version) ?? [];
    // Bare digits may be a short commit, and a label such as `-alpine` names a variant.
    if (numbers === undefined || /^\d{7,}$/.test(version)) return false;
    return label === undefined || PRERELEASE_LABEL.test(label);
  },
  compare: compareDotted,
  // The tags `1.2` and `1.2.0` can point at different images.
  hasSynonyms: false,
  isPrerelease: (version) => PRERELEASE_LABEL.test(DOTTED.exec(version)?.[2] ?? ""),
  satisfies: satisfiesSemver,
};

const SCHEMES = new Map([
  ["npm", semantic],
  ["go", semantic],
  ["pypi", python],
  ["nuget", nuget],
]);

export function versionSchemeOf(type: string): VersionScheme {
  return SCHEMES.get(type) ?? tags;
}
