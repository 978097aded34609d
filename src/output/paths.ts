import { isAbsolute, relative, resolve, sep } from "node:path";
import type { Host } from "../core/host.js";

export type Workplace = Pick<Host, "cwd" | "env">;

/**
 * A path as code hosts want it: from the root of the checkout, with forward slashes.
 * A file outside the checkout keeps its absolute path.
 */
export function repositoryPath(path: string, { cwd, env }: Workplace): string {
  const absolute = resolve(cwd, path);
  for (const root of [env.GITHUB_WORKSPACE || cwd, cwd]) {
    const steps = relative(root, absolute);
    if (!isAbsolute(steps) && steps.split(sep)[0] !== "..") return steps.replaceAll(sep, "/");
  }
  return absolute;
}
