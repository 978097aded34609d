import type { CommandDefinition } from "./context.js";

/** In the order of the help page. */
export const COMMANDS: CommandDefinition[] = [];
