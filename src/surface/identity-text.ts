import type { Surface } from "./surface.js";

/** A server's package and version, less whatever its key already says. */
export function identityText(identity: Surface["identity"], key: string): string {
  return [identity?.name === key ? null : identity?.name, identity?.version].filter(Boolean).join(" ");
}
