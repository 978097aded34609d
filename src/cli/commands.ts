import { defineCheck } from "./check.js";
import type { CommandDefinition } from "./context.js";
import { defineMeasure } from "./measure.js";

/** In the order of the help page. */
export const COMMANDS: CommandDefinition[] = [defineCheck, defineMeasure];
