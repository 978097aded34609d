import type { Host } from "../core/host.js";
import { createHttpClient } from "../http/client.js";
import { HttpError } from "../http/errors.js";
import { searchPath } from "../scores/api-paths.js";
import { parseScores } from "../scores/format.js";
import type { RegistryAddress } from "../scores/registry-address.js";
import { type Batch, REPORTS_PATH } from "./batch.js";

/** `refused` will never be taken, and `failed` may be later. */
export type Delivery = "sent" | "refused" | "failed";

/** With the time to load this module, it stays under the 3 s for which an application may be held. */
const DEADLINE_MS = 2000;
const MAX_REPLY_BYTES = 65_536;

const proven = new Set<string>();

export async function post(
  batch: Batch,
  { url, token, isNamed }: RegistryAddress,
  host: Host,
): Promise<Delivery> {
  const client = createHttpClient(
    { url, token, timeoutMs: DEADLINE_MS, maxReplyBytes: MAX_REPLY_BYTES },
    host,
  );
  let isPosting = false;
  try {
    // Nobody chose the default URL, and it may be some other service. The query names no server of the user's.
    if (!isNamed && !proven.has(url)) parseScores(await client.get(searchPath({ q: "vouch" })), url);
    if (!isNamed) proven.add(url);
    isPosting = true;
    await client.post(REPORTS_PATH, batch);
    return "sent";
  } catch (error) {
    if (!(error instanceof HttpError)) return "failed";
    const { status, isTransient } = error.details;
    return isPosting && status !== undefined && !isTransient ? "refused" : "failed";
  } finally {
    client.close();
  }
}
