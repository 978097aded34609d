import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-files.js";
import type { ScoresFile } from "./format.js";

/**
 * The scores that ship in the package. A test holds them to the schema, so they are not validated on every
 * run: loading zod and parsing them would take a third of an offline check's time.
 */
export function bundledScores(): ScoresFile {
  return JSON.parse(readFileSync(packageFile("data/scores.json"), "utf8"));
}
