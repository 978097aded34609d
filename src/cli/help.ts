import type { Command } from "commander";

/** Commander's own `help` takes one name, and does not say when it is unknown. */
export function resolveHelp(args: string[], program: Command): string[] {
  if (args[0] !== "help") return args;
  const path: string[] = [];
  let command = program;
  for (const name of args.slice(1)) {
    if (command.commands.length === 0 || name === "help") break;
    path.push(name);
    const next = command.commands.find((each) => each.name() === name);
    if (!next) return path;
    command = next;
  }
  return [...path, "--help"];
}
