import { UsageError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import { registryAddress } from "../scores/registry-address.js";
import type { CallOutcome } from "./batch.js";
import { classOfError, outcomeOfResult } from "./error-class.js";
import type { ToolCaller, WrapClientOptions } from "./options.js";
import { readServerOption } from "./reported-server.js";
import { Reporter, type ReporterSettings } from "./reporter.js";

/** Registered, so that two copies of this package in one application still count a call once. */
const WRAPPED = Symbol.for("@vouch-tools/cli wrapped client");
const OPTIONS = ["report", "server", "inspect", "api"];
const MAX_REPORTERS = 1000;

/** Makes a `wrapClient` for a host. Clients of one server share a reporter, so short-lived ones cost no memory. */
export function createWrapper(
  host: Host,
): <Client extends ToolCaller>(client: Client, options?: WrapClientOptions) => Client {
  const reporters = new Map<string, Reporter>();

  function reporterFor(settings: ReporterSettings): Reporter | undefined {
    const key = JSON.stringify(settings);
    if (!reporters.has(key) && reporters.size < MAX_REPORTERS)
      reporters.set(key, new Reporter(settings, host));
    return reporters.get(key);
  }

  return (client, options) => {
    if (options?.report !== true || /^(?!0$|false$)./i.test(host.env.DO_NOT_TRACK ?? "")) return client;
    if (typeof client?.callTool !== "function")
      throw new UsageError("wrapClient: the client has no callTool method.");
    const settings = readOptions(options, host);
    const reporter = settings && !(WRAPPED in client) && reporterFor(settings);
    if (reporter) observe(client, reporter);
    return client;
  };
}

function readOptions(options: WrapClientOptions, host: Host): ReporterSettings | undefined {
  const { api, inspect = false } = options;
  // A misspelt `inspect` would send what the user meant only to look at.
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new UsageError(`wrapClient: ${unknown} is not an option.`);
  if (typeof inspect !== "boolean") throw new UsageError("wrapClient: inspect must be true or false.");
  const registry = registryAddress(api, host, "wrapClient: api");
  const server = readServerOption(options.server);
  return server && { server, registry, inspect };
}

function observe(client: ToolCaller, reporter: Reporter): void {
  const { callTool, close } = client;
  const replace = (name: string | symbol, value: unknown): boolean =>
    Reflect.defineProperty(client, name, { value, writable: true, configurable: true });
  replace(WRAPPED, true);

  replace("callTool", function (this: unknown, ...args: never[]): Promise<unknown> {
    const startedAt = performance.now();
    const count = (classify: (value: unknown) => CallOutcome, value: unknown): void => {
      try {
        const [{ name }, ...options]: [{ name?: unknown }, ...CallOptions[]] = args as never;
        // The two SDKs take the signal in different places. Giving up is the caller's doing, not the tool's.
        const wasAborted = classify === classOfError && options.some((each) => each?.signal?.aborted);
        if (typeof name === "string" && !wasAborted)
          reporter.count(name, classify(value), performance.now() - startedAt);
      } catch {
        // Whatever goes wrong with counting, the application gets its own result.
      }
    };
    return Promise.resolve(callTool.apply(this, args)).then(
      (result) => {
        count(outcomeOfResult, result);
        return result;
      },
      (error) => {
        count(classOfError, error);
        throw error;
      },
    );
  });

  if (typeof close !== "function") return;
  replace("close", function (this: unknown, ...args: []): Promise<void> {
    return Promise.resolve(close.apply(this, args)).finally(() => reporter.flush());
  });
}

type CallOptions = { signal?: AbortSignal } | undefined;
