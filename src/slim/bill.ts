import pLimit from "p-limit";
import type { Mask } from "../connect/mask.js";
import type { Target } from "../connect/target.js";
import { parseTools, type Tool } from "../connect/tools.js";
import { VouchError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import { shortList } from "../output/list.js";
import { type Progress, startProgress } from "../output/progress.js";
import { count } from "../output/text.js";
import { readSurface } from "../surface/read.js";
import { surfaceMask } from "../surface/secrets.js";
import type { Surface } from "../surface/surface.js";
import { type CountTokens, loadTokenizer, toolTokens } from "../surface/tokens.js";
import type { Member } from "./member.js";

const MOST_AT_ONCE = 16;

export interface BilledTool {
  definition: Tool;
  tokens: number;
}

export interface ListedServer {
  member: Member;
  target: Target;
  /** Those that the client loads, in the server's order. */
  tools: BilledTool[];
  instructionTokens: number;
  /** For a tool's name, which may repeat a secret of the launch. */
  mask: Mask;
  warnings: string[];
}

export interface UnlistedServer {
  member: Member;
  error: VouchError;
}

export type BilledServer = ListedServer | UnlistedServer;

export function isListed(server: BilledServer): server is ListedServer {
  return "tools" in server;
}

/** Starts the servers side by side and counts their tokens. One that fails does not stop the others. */
export async function billServers(
  members: Member[],
  timeoutMs: number | undefined,
  host: Host,
): Promise<BilledServer[]> {
  const progress = startProgress(host);
  const limit = pLimit(MOST_AT_ONCE);
  const bill = async (member: Member): Promise<BilledServer> => {
    const { target } = member;
    if ("error" in target) return { member, error: target.error };
    const reading = limit(() => read(target, timeoutMs, progress, host));
    const [surface, countTokens] = await Promise.all([reading, loadTokenizer()]);
    return surface instanceof VouchError
      ? { member, error: surface }
      : priced(member, target, surface, surfaceMask(surface, target, host.env), countTokens);
  };
  try {
    return await Promise.all(members.map(bill));
  } finally {
    progress.stop();
  }
}

async function read(
  target: Target,
  timeoutMs: number | undefined,
  progress: Progress,
  host: Host,
): Promise<Surface | VouchError> {
  progress.update(target.key, "listing");
  try {
    return await readSurface(target, { timeoutMs }, host);
  } catch (error) {
    if (!(error instanceof VouchError)) throw error;
    if (target.unset.length === 0 || error.code === "invalid-entry") return error;
    return new VouchError(error.code, `${error.message}\nNot set here: ${shortList(target.unset)}.`);
  } finally {
    progress.update(target.key);
  }
}

function priced(
  member: Member,
  target: Target,
  surface: Surface,
  mask: Mask,
  countTokens: CountTokens,
): ListedServer {
  const { tools, malformed } = parseTools(surface.tools);
  const disabled = new Set(member.entry?.disabledTools);
  const enabled = member.entry?.enabledTools && new Set(member.entry.enabledTools);
  const names = shortList(malformed.map(({ name }) => mask(name)));
  return {
    member,
    target,
    mask,
    tools: tools
      .filter(({ name }) => !disabled.has(name) && enabled?.has(name) !== false)
      .map((definition) => ({ definition, tokens: toolTokens(definition, countTokens) })),
    instructionTokens: countTokens(surface.handshake?.instructions ?? ""),
    warnings:
      malformed.length > 0
        ? [`${target.key}: the total leaves out ${count(malformed.length, "malformed tool")} (${names}).`]
        : [],
  };
}
