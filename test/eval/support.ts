import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runCli } from "../../src/cli/program.js";
import { chooseModels } from "../../src/eval/models/choose.js";
import type { ModelFlags } from "../../src/eval/models/flags.js";
import { ROOT } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";
import { type Answer, type Brain, KEYS, type ProviderName, serveProvider } from "../support/providers.js";

/** A model of the real SDK, with `brain` behind it on loopback. */
export async function loopbackModel(
  brain: Brain,
  provider: ProviderName = "openai-compatible",
  flags: ModelFlags = {},
) {
  const { baseUrl, requests } = await serveProvider(brain);
  const models = chooseModels(
    { model: `${provider}:loopback`, baseUrl, ...flags },
    [],
    testHost({ env: KEYS }),
  );
  onTestFinished(models.close);
  return { model: models.main, meter: models.meter, requests };
}

export const EXAMPLE = join(ROOT, "examples/eval");
export const EXAMPLE_TASKS = join(EXAMPLE, "tasks.yaml");
export const EXAMPLE_SERVER = ["--", process.execPath, join(EXAMPLE, "server.mjs")];
/** For tests that are not about the sandbox, so that they run anywhere. */
export const UNCONFINED = ["--no-sandbox", "--allow-writes"];

export const task = (id: string, expected_tools: unknown[], fields = {}) => ({
  id,
  prompt: id,
  expected_tools,
  ...fields,
});

/** Runs `vouch eval` in this process, with made-up keys. */
export async function evalCli(args: string[], { cwd = tempFolder(), env = {} } = {}) {
  const host = testHost({ cwd, env: { PATH: process.env.PATH, ...KEYS, ...env } });
  const code = await runCli(["eval", ...args], host);
  return { code, cwd, ...host.output, json: () => JSON.parse(host.output.stdout) };
}

/** An agent that makes the calls that `script` has for the prompt, and then answers with their results. */
export function caller(script: Record<string, Answer["calls"]>): Brain {
  return ({ prompt, history }) =>
    history.length === 0 && script[prompt]
      ? { calls: script[prompt] }
      : { text: `Done. ${history.map(({ result }) => result)}` };
}

/** All the text that is saved under a folder. */
export function savedText(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return entries.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8")).join("\n");
}
