/// <reference path="./undici-parts.d.ts" />
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { setMaxListeners } from "node:events";
import type { LookupFunction } from "node:net";
import api from "undici/lib/api/index.js";
import Dispatcher from "undici/lib/dispatcher/dispatcher.js";
import EnvHttpProxyAgent from "undici/lib/dispatcher/env-http-proxy-agent.js";
import { VouchError } from "../core/errors.js";
import type { Environment } from "../core/host.js";

// undici's main entry does this too. It also loads fetch, WebSocket and caches, which takes longer than
// a whole check, and it sets the process's global dispatcher, which a library must leave alone.
Object.assign(Dispatcher.prototype, api);

/** Connections that follow `HTTP(S)_PROXY` and `NO_PROXY`. `closed` ends those that are still connecting. */
export function createDispatcher(env: Environment, closed: AbortSignal): Dispatcher {
  // Each connection and each request listens to it.
  setMaxListeners(0, closed);
  const socketOptions = { signal: closed, lookup: sharedLookup() };
  return new EnvHttpProxyAgent({
    httpProxy: proxyUrl(env, "HTTP_PROXY"),
    httpsProxy: proxyUrl(env, "HTTPS_PROXY"),
    noProxy: env.no_proxy || env.NO_PROXY || "",
    // Most proxies tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    connect: socketOptions,
    proxyTls: socketOptions,
  });
}

function proxyUrl(env: Environment, name: string): string {
  const value = (env[name.toLowerCase()] || env[name] || "").trim();
  const url = value === "" || value.includes("://") ? value : `http://${value}`;
  if (url === "" || (/^(https?|socks5?):/i.test(url) && URL.canParse(url))) return url;
  throw new VouchError("invalid-proxy", `${name} is not a proxy URL, such as http://proxy.example.com:3128.`);
}

/**
 * Resolves a name once for all the connections that wait for it. A look-up cannot be cancelled and only a
 * few run at a time, so with a silent DNS server a queue of them would hold the process for minutes.
 */
function sharedLookup(): LookupFunction {
  const pending = new Map<string, Promise<LookupAddress[]>>();
  return (hostname, options, done) => {
    const addresses =
      pending.get(hostname) ??
      lookup(hostname, { ...options, all: true }).finally(() => pending.delete(hostname));
    pending.set(hostname, addresses);
    addresses.then(
      (all) => (options.all ? done(null, all) : done(null, all[0]?.address ?? "", all[0]?.family)),
      (error) => done(error, ""),
    );
  };
}
