import { UsageError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import { registryAddress } from "../scores/registry-address.js";
import { observe } from "./observe.js";
import type { ToolCaller, WrapClientOptions } from "./options.js";
import { readServerOption } from "./reported-server.js";
import { Reporter, type ReporterSettings } from "./reporter.js";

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
    observe(client, settings && reporterFor(settings));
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
