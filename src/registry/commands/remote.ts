import { UsageError, VouchError } from "../../core/errors.js";
import type { Host } from "../../core/host.js";
import { createHttpClient, type HttpClient } from "../../http/client.js";
import { HttpError } from "../../http/errors.js";
import { MAX_SCORES_FILE_BYTES } from "../../scores/file.js";
import { type RegistryAddress, registryAddress } from "../../scores/registry-address.js";

const DEFAULT_TIMEOUT_MS = 5 * 60_000;

export interface RemoteFlags {
  api?: string;
  timeout?: number;
}

/** The default registry is never assumed: scores of internal servers must not reach it by an oversight. */
export function namedRegistry({ api }: RemoteFlags, host: Host): RegistryAddress {
  const address = registryAddress(api, host);
  if (!address.isNamed) throw new UsageError("Name the registry with --api <url> or VOUCH_API.");
  return address;
}

export async function askRegistry(
  { url, token }: RegistryAddress,
  { timeout = DEFAULT_TIMEOUT_MS }: RemoteFlags,
  host: Host,
  ask: (client: HttpClient) => Promise<unknown>,
): Promise<unknown> {
  const client = createHttpClient(
    { url, token, timeoutMs: timeout, maxReplyBytes: MAX_SCORES_FILE_BYTES },
    host,
  );
  try {
    return await ask(client);
  } catch (error) {
    const advice = error instanceof HttpError ? adviceFor(error.details.status, token) : undefined;
    if (!advice || !(error instanceof HttpError)) throw error;
    throw new VouchError(advice.code, `${error.message} ${advice.step}`);
  } finally {
    client.close();
  }
}

function adviceFor(
  status: number | undefined,
  token: string | null,
): { code: string; step: string } | undefined {
  if (status === 401 || status === 403) {
    return {
      code: "unauthorized",
      step: token === null ? "Put a token in VOUCH_TOKEN." : "Check VOUCH_TOKEN.",
    };
  }
  if (status === 404) return { code: "invalid-reply", step: "It is not a vouch registry." };
  if (status === 413)
    return { code: "body-too-large", step: "Split the file, or raise the registry's --max-body." };
  if (status !== undefined && status >= 300 && status < 400) {
    return { code: "http-error", step: "A token never follows a redirect, so give --api the final URL." };
  }
  return undefined;
}
