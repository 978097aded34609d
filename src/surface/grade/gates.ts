import { count } from "../../output/text.js";
import { type Finding, isAtLeast, type Level } from "./findings.js";
import type { ServerGrade } from "./grade.js";
import { LETTERS, type Letter } from "./rubric.js";

export interface Gates {
  min?: Letter | undefined;
  failOn?: Level | undefined;
}

export function isUnderMinimum({ score }: ServerGrade, { min }: Gates): boolean {
  return min !== undefined && score < LETTERS[min];
}

export function failsGate({ level }: Finding, { failOn }: Gates): boolean {
  return failOn !== undefined && isAtLeast(level, failOn);
}

/** Why the server fails, as phrases. None means that it passes. */
export function gateFailures(server: ServerGrade, gates: Gates): string[] {
  const failing = server.findings.filter((finding) => failsGate(finding, gates)).length;
  return [
    ...(isUnderMinimum(server, gates) ? [`under --min ${gates.min}`] : []),
    ...(failing > 0 ? [`${count(failing, "finding")} at --fail-on ${gates.failOn}`] : []),
  ];
}
