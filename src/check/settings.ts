import { resolve } from "node:path";
import * as z from "zod";
import { parseDuration } from "../core/duration.js";
import { UsageError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import { describeIssue } from "../core/validation.js";
import { DEFAULT_THRESHOLD } from "../scores/format.js";
import { type RegistryAddress, registryAddress } from "../scores/registry-address.js";
import type { CheckOptions } from "./options.js";
import { type Policy, readPolicy } from "./policy.js";

const DEFAULT_TIMEOUT = "30s";

/** The options, the policy and the defaults, combined in that order. */
export interface Settings {
  cwd: string;
  configs: { paths: string[]; all: boolean; user: boolean };
  policy: Policy;
  threshold: number;
  thresholdFor(key: string): number;
  scores: string[];
  /** Null when offline. */
  registry: RegistryAddress | null;
  timeoutMs: number;
  strict: boolean;
  minScored: number;
  baseline: string | undefined;
}

const path = z.string().min(1, "expected a path");
const paths = z.union([path, z.array(path)], "expected a path or a list of paths");

const optionsSchema = z.strictObject({
  config: paths.default([]),
  all: z.boolean().default(false),
  user: z.boolean().default(false),
  policy: path.optional(),
  threshold: z.number().min(0).max(100).optional(),
  scores: paths.default([]),
  api: z.string().optional(),
  offline: z.boolean().optional(),
  timeout: z.union([z.number(), z.string()]).default(DEFAULT_TIMEOUT),
  strict: z.boolean().default(false),
  minScored: z.int().min(0).default(0),
  baseline: path.optional(),
  cwd: path.default("."),
} satisfies Record<keyof CheckOptions, z.ZodType>);

/** Throws a `UsageError` for a bad option or a bad policy. */
export async function resolveSettings(given: CheckOptions, host: Host): Promise<Settings> {
  const parsed = optionsSchema.safeParse(given);
  if (!parsed.success) throw new UsageError(`Bad option: ${describeIssue(parsed.error)}.`);
  const { timeout, ...options } = parsed.data;
  const timeoutMs = parseDuration(typeof timeout === "number" ? `${timeout}ms` : timeout);
  if (timeoutMs === undefined) {
    throw new UsageError('Bad option: timeout: expected milliseconds, or a duration such as "30s".');
  }

  const cwd = resolve(host.cwd, options.cwd);
  const policy = await readPolicy(options.policy, cwd);
  const threshold = options.threshold ?? policy.threshold ?? DEFAULT_THRESHOLD;
  const offline = options.offline ?? (options.api === undefined && policy.offline === true);
  // A bad --api is refused even beside --offline, but what the environment says does not matter then.
  const registry = offline && options.api === undefined ? null : registryAddress(options.api, host);
  return {
    cwd,
    configs: { paths: [options.config].flat(), all: options.all, user: options.user },
    policy,
    threshold,
    thresholdFor: (key) => options.threshold ?? policy.servers.get(key)?.threshold ?? threshold,
    scores: [...new Set([options.scores, policy.scores].flat())],
    registry: offline ? null : registry,
    timeoutMs,
    strict: options.strict,
    minScored: options.minScored,
    baseline: options.baseline,
  };
}
