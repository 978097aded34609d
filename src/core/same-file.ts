import { realpathSync } from "node:fs";
import { resolve } from "node:path";

/** Whether two paths lead to one file, through any links. Neither has to exist. */
export function isSameFile(first: string, second: string, cwd: string): boolean {
  return realPathOf(resolve(cwd, first)) === realPathOf(resolve(cwd, second));
}

/** A path that does not exist stays as it is. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
