import { existsSync } from "node:fs";
import type { Mask } from "../../connect/mask.js";
import type { Target } from "../../connect/target.js";
import type { Environment } from "../../core/host.js";

const CREDENTIAL_NAME = /key|token|secret|passw|credential|auth|cookie|dsn/i;
const SHORTEST_CREDENTIAL = 8;
/** Hiding a value such as `postgres` would garble the descriptions that are being tested. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,14}$/;

/**
 * Hides credentials from the agent, and so from its provider. It is narrower than the target's own mask, which
 * also hides the paths, settings and cursors that an agent needs for its next call.
 */
export function credentialMask({ launch }: Target, env: Environment): Mask {
  const variables = [
    ...Object.entries(env),
    ...Object.entries(launch.kind === "remote" ? launch.headers : launch.env),
  ];
  const credentials = variables
    .flatMap(([name, value]) =>
      value && CREDENTIAL_NAME.test(name) ? [value.trim().replace(/^(Bearer|Basic) /i, "")] : [],
    )
    // A path is only where a credential is kept.
    .filter((value) => value.length >= SHORTEST_CREDENTIAL && !PLAIN_WORD.test(value) && !existsSync(value))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => credentials.reduce((masked, credential) => masked.replaceAll(credential, "***"), text);
}
