import type { Command } from "commander";
import { duration } from "./flags.js";
import { withTarget } from "./target-flags.js";

/** The ways to name a surface: a server, or a file that holds one's. They make `SourceFlags`. */
export function withSurface(command: Command): Command {
  return withTarget(command)
    .option(
      "--surface <file>",
      "a saved surface or a tools/list result, or - for stdin; no server is started",
    )
    .option("--timeout <duration>", "the deadline for each request (default: 60s)", duration);
}
