import type { CommandDefinition } from "./context.js";

/** Not registered until it is finished. */
export const defineEvalReview: CommandDefinition = () => {};
