import { hash } from "node:crypto";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip, gzip, gzipSync } from "node:zlib";
import type { Reply } from "./reply.js";

/** A smaller reply fits in one packet anyway. */
const MIN_GZIP_BYTES = 1024;
/** Up to here, packing takes less time than handing the work to another thread. */
const MAX_INLINE_GZIP_BYTES = 64 * 1024;

const SECURITY_HEADERS = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
};

/** A reply as it goes on the wire. */
export interface Encoded {
  status: number;
  headers: OutgoingHttpHeaders;
  /** Bytes are held as Latin-1 text, which costs less to keep than a buffer and is written with the headers. */
  body: string | AsyncIterable<string>;
}

export interface Audience {
  acceptsGzip: boolean;
  /** Whether shared caches must keep out. */
  isPrivate: boolean;
}

export function acceptsGzip({ headers }: IncomingMessage): boolean {
  return /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(headers["accept-encoding"] ?? "");
}

export async function encode(reply: Reply, audience: Audience): Promise<Encoded> {
  const { status = 200, body, maxAge = 0 } = reply;
  const headers: OutgoingHttpHeaders = {
    "content-type": reply.type,
    "cache-control": "no-store",
    vary: "accept-encoding",
    ...SECURITY_HEADERS,
    ...reply.headers,
  };
  if (status === 200 && maxAge !== null) {
    headers["cache-control"] =
      `${audience.isPrivate ? "private" : "public"}, max-age=${maxAge}, must-revalidate`;
    const etag = typeof body === "string" ? hash("sha256", body, "base64url").slice(0, 22) : reply.etag;
    // Weak, since the packed and the plain form share it.
    if (etag) headers.etag = `W/"${etag}"`;
  }

  const isPacked = audience.acceptsGzip && (typeof body !== "string" || body.length >= MIN_GZIP_BYTES);
  if (isPacked) headers["content-encoding"] = "gzip";
  if (typeof body !== "string") return { status, headers, body };
  const bytes = isPacked ? await pack(body) : Buffer.from(body);
  headers["content-length"] = bytes.length;
  return { status, headers, body: bytes.toString("latin1") };
}

function pack(text: string): Buffer | Promise<Buffer> {
  return text.length <= MAX_INLINE_GZIP_BYTES ? gzipSync(text) : promisify(gzip)(text);
}

/** A body in pieces that fails midway cuts the connection, so that no client takes a part for the whole. */
export async function send(
  reply: Encoded,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { status, headers, body } = reply;
  if (isUnchanged(incoming, headers.etag)) {
    const { etag, vary } = headers;
    outgoing.writeHead(304, { etag, vary, "cache-control": headers["cache-control"] }).end();
    return;
  }
  outgoing.writeHead(status, headers);
  if (incoming.method === "HEAD") outgoing.end();
  else if (typeof body === "string") outgoing.end(body, "latin1");
  else if (headers["content-encoding"]) await pipeline(body, createGzip(), outgoing);
  else await pipeline(body, outgoing);
}

function isUnchanged({ headers }: IncomingMessage, etag: string | undefined): boolean {
  const held = headers["if-none-match"];
  if (held === undefined || etag === undefined) return false;
  return held === "*" || held.includes(etag.slice("W/".length));
}
