import { UsageError } from "../core/errors.js";
import type { Host } from "../core/host.js";

export interface RegistryAddress {
  /** Without a trailing slash. It holds no credentials, so it may be shown. */
  url: string;
  /** Whether the user chose it, with `--api` or `VOUCH_API`. */
  isNamed: boolean;
  /** `VOUCH_TOKEN`, which the default registry never gets. */
  token: string | null;
}

export function registryAddress(
  api: string | undefined,
  { env, defaultApi }: Pick<Host, "env" | "defaultApi">,
  optionName = "--api",
): RegistryAddress {
  const named = api ?? (env.VOUCH_API || undefined);
  if (named === undefined) return { url: defaultApi, isNamed: false, token: null };
  const token = env.VOUCH_TOKEN?.trim() || null;
  if (token !== null && !/^[!-~]+$/.test(token)) {
    throw new UsageError("VOUCH_TOKEN holds a space or another character that no token has.");
  }
  return { url: baseUrl(named, api === undefined ? "VOUCH_API" : optionName), isNamed: true, token };
}

/** The messages leave the value out, since a mistaken one may hold a password. */
function baseUrl(text: string, origin: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError(`${origin} must be an http or https URL, such as https://vouch.example.com.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new UsageError(
      `${origin} must have no credentials, query or fragment. Put a token in VOUCH_TOKEN.`,
    );
  }
  return `${url.origin}${url.pathname}`.replace(/\/+$/, "");
}
