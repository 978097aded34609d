import type { RemoteLaunch } from "../../config/entry.js";
import { grammar, lastValue, mixedFlags, valuesOf } from "../flags.js";
import { asWritten, type Context, type Launcher, UNKNOWN } from "../launcher.js";
import type { Resolution } from "../resolution.js";
import { isUrl, readUrl } from "../specs/url.js";

const MCP_REMOTE = grammar({
  valued: `--header --transport --host --resource --ignore-tool --auth-timeout --static-oauth-client-metadata
    --static-oauth-client-info`,
  switches: "--allow-http --debug --silent --enable-proxy --disable-resource-parameter -y",
});

export const mcpRemote: Launcher = {
  programs: ["mcp-remote", "hyper-mcp-remote"],
  packages: ["npm:mcp-remote", "npm:*/mcp-remote"],
  resolve(args, context) {
    const parsed = mixedFlags(args, MCP_REMOTE);
    if (!parsed.isSure) return UNKNOWN;
    const strategy = lastValue(parsed, "--transport");
    const transport = strategy === "sse-only" ? "sse" : strategy === "http-only" ? "http" : null;
    const headers = headersOf(valuesOf(parsed, "--header"), context);
    return bridgeTo({ url: parsed.rest[0] ?? "", headers, transport });
  },
};

/** Only the flags that are read: every other one takes a value or is followed by a flag. */
const SUPERGATEWAY = grammar({
  valued: "--sse --streamableHttp --streamable-http --stdio --header --oauth2Bearer",
});

export const supergateway: Launcher = {
  programs: ["supergateway"],
  packages: ["npm:supergateway", "oci:supercorp/supergateway", "oci:ghcr.io/supercorp-ai/supergateway"],
  resolve(args, context) {
    const parsed = mixedFlags(args, SUPERGATEWAY);
    const script = lastValue(parsed, "--stdio");
    if (script !== undefined) return context.run(["sh", "-c", script]);
    const sse = lastValue(parsed, "--sse");
    const bearer = valuesOf(parsed, "--oauth2Bearer").map((token) => `Authorization: Bearer ${token}`);
    return bridgeTo({
      url: sse ?? lastValue(parsed, "--streamableHttp", "--streamable-http") ?? "",
      headers: headersOf([...valuesOf(parsed, "--header"), ...bearer], context),
      transport: sse === undefined ? "http" : "sse",
    });
  },
};

const MCP_PROXY = grammar({
  valued: `--transport --log-level --cwd --port --host --sse-port --sse-host --client-id --client-secret
    --token-url --named-server-config --server --endpoint`,
  switches: "--debug --no-debug --pass-environment --no-pass-environment --stateless --no-verify-ssl --shell",
});
const TWO_VALUE_FLAGS = ["--headers", "-H", "--env", "-e", "--named-server"];

export const mcpProxy: Launcher = {
  programs: ["mcp-proxy"],
  packages: ["pypi:mcp-proxy", "npm:mcp-proxy", "oci:ghcr.io/sparfenyuk/mcp-proxy"],
  resolve(args, context) {
    const headers: [string, string][] = [];
    const others: string[] = [];
    for (let index = 0; index < args.length; index++) {
      const [word = "", name = "", value = ""] = args.slice(index, index + 3);
      if (word === "--headers" || word === "-H") headers.push([name, value]);
      if (TWO_VALUE_FLAGS.includes(word)) index += 2;
      else others.push(word);
    }
    const parsed = mixedFlags(others, MCP_PROXY);
    const [target = ""] = parsed.rest;
    if (!isUrl(target)) return context.runWrapped(args) ?? UNKNOWN;
    if (!parsed.isSure) return UNKNOWN;

    const token = context.variables.API_ACCESS_TOKEN;
    if (token) headers.push(["Authorization", `Bearer ${token}`]);
    const transport = lastValue(parsed, "--transport") === "streamablehttp" ? "http" : "sse";
    const bridged = bridgeTo({ url: target, headers: Object.fromEntries(headers), transport });
    // With these, the bridge fetches a token of its own.
    return lastValue(parsed, "--token-url") ? asWritten(bridged) : bridged;
  },
};

const AWS_PROXY = grammar({ valued: "--service --profile --region --log-level", switches: "--read-only" });

/** It signs each request, so the server cannot be reached without it. */
export const awsProxy: Launcher = {
  programs: ["mcp-proxy-for-aws"],
  packages: ["pypi:mcp-proxy-for-aws"],
  resolve(args) {
    const { rest, isSure } = mixedFlags(args, AWS_PROXY);
    return isSure ? asWritten(readUrl(rest[0] ?? "")) : UNKNOWN;
  },
};

export function bridgeTo(remote: Omit<RemoteLaunch, "kind">): Resolution {
  return isUrl(remote.url) ? { ...readUrl(remote.url), start: { kind: "remote", ...remote } } : UNKNOWN;
}

/** From `Name: value` lines, in which a bridge fills `${NAME}` from the entry's `env`. */
function headersOf(lines: string[], { variables }: Context): Record<string, string> {
  const fill = (written: string, name: string): string =>
    Object.hasOwn(variables, name) ? (variables[name] ?? "") : written;
  return Object.fromEntries(
    lines.flatMap((line) => {
      const [, name, value = ""] = /^([\w-]+):(.*)$/s.exec(line.trim()) ?? [];
      return name ? [[name, value.trim().replace(/\$\{(\w+)\}/g, fill)]] : [];
    }),
  );
}
