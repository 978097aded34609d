import type { Subject } from "../output/results.js";
import { failureOf, type Reading, wasRead } from "./collect.js";

/** The servers that could not be read, for SARIF, JUnit, Markdown and annotations. */
export function unreadSubjects(readings: Reading[]): Subject[] {
  return readings.flatMap((reading): Subject[] => {
    if (wasRead(reading)) return [];
    const { code, message } = failureOf(reading);
    const { key: name, location } = reading;
    return [
      {
        name,
        location,
        status: "error",
        summary: message,
        tools: [],
        findings: [{ code, level: "warning", message }],
      },
    ];
  });
}
