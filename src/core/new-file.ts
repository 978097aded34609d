import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "./errors.js";

/** Call it before the work. A draft must never replace what a person has edited. */
export function requireNewFile(out: string | undefined, cwd: string): void {
  if (out !== undefined && lstatSync(resolve(cwd, out), { throwIfNoEntry: false })) {
    throw new UsageError(`${out} exists already. Delete it, or name another file with --out.`, "file-exists");
  }
}
