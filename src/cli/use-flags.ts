import type { Command } from "commander";
import type { Host } from "../core/host.js";
import type { UseSources } from "../eval/tool-use.js";
import type { ServerUse } from "../overlay/server-use.js";
import { collect } from "./flags.js";

/** Where to learn which tools are used. They make a `UseSources`. */
export function withUseSources(command: Command): Command {
  return command
    .optionsGroup("Which tools are used:")
    .option("--tasks <file or folder>", "those that these eval tasks expect (repeatable)", collect)
    .option(
      "--runs <run or folder>",
      "those that this saved run called, or .vouch for all runs (repeatable)",
      collect,
    );
}

export async function readUses(flags: UseSources, host: Host): Promise<ServerUse[] | undefined> {
  if (!flags.tasks && !flags.runs) return undefined;
  return (await import("../eval/tool-use.js")).readToolUse(flags, host);
}
