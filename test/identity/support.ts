import type { StdioLaunch } from "../../src/config/entry.js";
import { resolveLaunch } from "../../src/identity/resolve.js";
import { oncePerFile } from "../support/cleanup.js";
import { tempFolder } from "../support/files.js";

const emptyProject = oncePerFile(tempFolder);

/** A line is split at its spaces. Give a list where an argument holds one. */
export function stdio(line: string | string[], rest: Partial<StdioLaunch> = {}): StdioLaunch {
  const [command = "", ...args] = typeof line === "string" ? line.split(" ") : line;
  return { kind: "stdio", command, args, env: {}, cwd: null, ...rest };
}

export function resolve(
  line: string | string[],
  rest: Partial<StdioLaunch> = {},
  projectFolder = emptyProject(),
) {
  return resolveLaunch(stdio(line, rest), { projectFolder });
}

/** `npm files 1.2.0`, `pypi files >=1` or `local`. */
export function summary({ identity, range }: ReturnType<typeof resolveLaunch>) {
  return [identity.type, identity.name, identity.version, range && `(${range})`].filter(Boolean).join(" ");
}
