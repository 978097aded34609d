import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { TargetRequest } from "../connect/target.js";
import { UsageError } from "../core/errors.js";
import type { Outcome } from "../core/exit-code.js";
import type { Host } from "../core/host.js";
import { writeFileAtomically } from "../core/write-file.js";
import { jsonDocument } from "../output/json.js";
import { readOriginTools, resolveOrigin } from "./origin.js";
import { readPlan } from "./plan-file.js";
import { planMarkdown } from "./plan-markdown.js";

export interface ExportFlags extends TargetRequest {
  plan: string;
  to: "markdown" | "json";
  out?: string;
  timeout?: number;
}

export async function exportCommand(flags: ExportFlags, host: Host): Promise<Outcome> {
  const { out, words, config, server } = flags;
  const { plan, checkAgainst } = await readPlan(flags.plan, host.cwd);
  const fileOf = (path: string): string => {
    const absolute = resolve(host.cwd, path);
    return existsSync(absolute) ? realpathSync(absolute) : absolute;
  };
  if (out !== undefined && [flags.plan, config].some((input) => input && fileOf(input) === fileOf(out))) {
    throw new UsageError(`--out would overwrite ${out}, which is an input.`);
  }

  const descriptions = new Map<string, string>();
  if (words.length > 0 || config !== undefined || server !== undefined) {
    const target = await resolveOrigin(flags, host);
    const tools = await readOriginTools(target, flags, host);
    checkAgainst(tools.map(({ name }) => name));
    for (const { name, description } of tools) {
      if (typeof description === "string") descriptions.set(name, target.mask(description));
    }
  }

  const text = flags.to === "json" ? jsonDocument(plan) : planMarkdown(plan, descriptions);
  if (out === undefined) host.stdout.write(text);
  else await writeFileAtomically(out, text, { cwd: host.cwd });
  return {};
}
