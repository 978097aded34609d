import { arch } from "node:os";
import { describeMode, type Safety } from "../connect/sandbox/mode.js";
import { prepareStage } from "../connect/sandbox/stage.js";
import type { Target } from "../connect/target.js";
import type { VouchError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import type { Case } from "./cases.js";
import type { ServerEvidence } from "./evidence.js";
import { probe } from "./probe.js";

export interface CollectOptions extends Safety {
  timeoutMs: number;
  timeLimitMs: number;
  seed: number;
  cases: Case[];
  /** The server shares its host with another in this run, so the host alone cannot be its id. */
  sharesHost: boolean;
  onProgress(text: string): void;
}

export interface Collected {
  evidence: ServerEvidence;
  warnings: string[];
  interruption?: VouchError;
}

/** Installs a server, probes it, and records what it is and where it ran. */
export async function collectEvidence(
  target: Target,
  options: CollectOptions,
  host: Host,
): Promise<Collected> {
  const { key, identity, unset } = target;
  options.onProgress("starting");
  const stage = await prepareStage(target, options, host);
  try {
    const { protocol, warnings, interruption, ...observed } = await probe(stage, {
      ...options,
      cases: options.cases.filter(({ server }) => server === undefined || server === key),
      lacksVariables: unset.length > 0,
      onProgress: (tool, done, total) => options.onProgress(`${done} of ${total}, ${tool}`),
    });
    const { type, name, version } =
      identity.name === null
        ? { type: "local", name: key, version: null }
        : { type: identity.type, name: identity.name, version: stage.version ?? identity.version };
    const record = {
      id: `${type}:${name}${options.sharesHost ? `#${key}` : ""}`,
      type,
      name,
      aliases: target.isNamed ? [key] : [],
      version,
      measuredAt: host.now().toISOString(),
      environment: {
        mode: describeMode(stage.mode, options),
        protocol,
        ...(stage.mode !== "remote" && { platform: `${host.platform}-${arch()}`, runtime: stage.runtime }),
      },
    };
    if (unset.length > 0) warnings.push(`The entry uses variables that are not set: ${unset.join(", ")}.`);
    if (stage.mode === "no-sandbox" && options.sandbox)
      warnings.push("There is a sandbox only on Linux, so none was used.");
    return { evidence: { key, record, ...observed }, warnings, interruption };
  } finally {
    stage.dispose();
  }
}
