import type { Measurement } from "./format.js";
import { oldestFirst } from "./history.js";
import { versionSchemeOf } from "./version-schemes.js";

// Every function here takes the current measurements of one server: one record a version.

/** What an entry asks for. With neither field it is unpinned. */
export interface WantedVersion {
  version: string | null;
  range: string | null;
}

type Ordered = Measurement & { version: string };

/** The measurement that stands for an entry, if there is one. */
export function chooseVersion(measurements: Measurement[], wanted: WantedVersion): Measurement | undefined {
  const { version, range } = wanted;
  if (version !== null) {
    const asSpelled = measurements.find((measurement) => measurement.version === version);
    return asSpelled ?? measurements.find((measurement) => isSynonym(measurement, version));
  }
  const eligible = measurements.filter(
    (measurement) => !isPrerelease(measurement) && (range === null || isInRange(measurement, range)),
  );
  const highest = eligible.filter(isOrdered).sort(lowestFirst).slice(-1);
  const unordered = eligible.filter((measurement) => !isOrdered(measurement));
  return [...unordered, ...highest].sort(oldestFirst).at(-1);
}

/** The releases above one, lowest first. Prereleases are left out, and a version with no order has none. */
export function higherReleases(measurements: Measurement[], current: Measurement): Measurement[] {
  if (!isOrdered(current)) return [];
  return measurements
    .filter(isOrdered)
    .filter((measurement) => !isPrerelease(measurement) && lowestFirst(current, measurement) < 0)
    .sort(lowestFirst);
}

/** Versions with no order first, oldest first, and then the others from lowest to highest. */
export function inVersionOrder(measurements: Measurement[]): Measurement[] {
  return [
    ...measurements.filter((measurement) => !isOrdered(measurement)).sort(oldestFirst),
    ...measurements.filter(isOrdered).sort(lowestFirst),
  ];
}

function lowestFirst(a: Ordered, b: Ordered): number {
  return versionSchemeOf(a.type).compare(a.version, b.version);
}

function isOrdered(measurement: Measurement): measurement is Ordered {
  return measurement.version !== null && versionSchemeOf(measurement.type).isOrdered(measurement.version);
}

function isPrerelease({ type, version }: Measurement): boolean {
  return version !== null && versionSchemeOf(type).isPrerelease(version);
}

function isInRange({ type, version }: Measurement, range: string): boolean {
  return version !== null && versionSchemeOf(type).satisfies(version, range);
}

function isSynonym(measurement: Measurement, version: string): boolean {
  const scheme = versionSchemeOf(measurement.type);
  if (!scheme.hasSynonyms || !isOrdered(measurement) || !scheme.isOrdered(version)) return false;
  return scheme.compare(measurement.version, version) === 0;
}
