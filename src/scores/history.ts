import type { Measurement, ToolScore } from "./format.js";

/**
 * Folds measurements into one record for each server and version, in order of first appearance.
 * The newest wins, and of two equally new ones the later in the list.
 */
export function currentMeasurements(measurements: Iterable<Measurement>): Measurement[] {
  const histories = new Map<string, Measurement[]>();
  for (const measurement of measurements) {
    const key = JSON.stringify([measurement.id, measurement.version]);
    const history = histories.get(key);
    if (history) history.push(measurement);
    else histories.set(key, [measurement]);
  }
  return [...histories.values()].map((history) => history.sort(oldestFirst).reduce(supersede));
}

export function oldestFirst(a: Measurement, b: Measurement): number {
  return Date.parse(a.measuredAt) - Date.parse(b.measuredAt);
}

function supersede(earlier: Measurement, later: Measurement): Measurement {
  const aliases = [...new Set([...earlier.aliases, ...later.aliases])];
  // Without a version the code may have changed, and under other rules a score means something else.
  if (later.version === null) return later;
  if (later.methodology !== earlier.methodology) return { ...later, aliases };

  const earlierTools = new Map(earlier.tools.map((tool) => [tool.name, tool]));
  const tools = later.tools.map((tool): ToolScore => {
    const before = earlierTools.get(tool.name);
    if (tool.verdict !== "unmeasured" || !before || before.verdict === "unmeasured") return tool;
    return { ...before, measuredAt: before.measuredAt ?? earlier.measuredAt };
  });
  return { ...later, aliases, tools };
}
