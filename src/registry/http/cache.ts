import { MEBIBYTE } from "../../core/read-text.js";
import { gathered } from "../store/batches.js";
import type { Encoded } from "./send.js";

const MAX_BYTES = 32 * MEBIBYTE;
/** About what an entry's headers and its place in the map take. */
const ENTRY_OVERHEAD_BYTES = 400;

/** The replies for one stamp, oldest first. */
interface Generation {
  stamp: string;
  replies: Map<string, Encoded>;
  bytes: number;
}

export type ReplyCache = (key: string, make: () => Promise<Encoded>) => Promise<Encoded>;

/**
 * Keeps replies until the stored scores change. Each request waits for a stamp that was read after it
 * arrived, so a publish on any replica shows at once, and a database that is down is never hidden.
 */
export function createReplyCache(readStamp: () => Promise<string>): ReplyCache {
  let newest: Generation | undefined;
  const currentGeneration = gathered(async (): Promise<Generation> => {
    const stamp = await readStamp();
    if (newest?.stamp !== stamp) newest = { stamp, replies: new Map(), bytes: 0 };
    return newest;
  });

  return async (key, make) => {
    // A reply goes to the generation in which it was begun, so a slow one cannot spoil a later one.
    const generation = await currentGeneration(key);
    return generation.replies.get(key) ?? keep(generation, key, await make());
  };
}

function keep(generation: Generation, key: string, reply: Encoded): Encoded {
  const { replies } = generation;
  if (replies.has(key) || sizeOf(key, reply) > MAX_BYTES / 8) return reply;
  replies.set(key, reply);
  generation.bytes += sizeOf(key, reply);
  if (generation.bytes <= MAX_BYTES) return reply;
  // Finding a map's first entry slows down as entries are deleted, so many go at a time.
  for (const [oldKey, oldReply] of replies) {
    if (generation.bytes <= MAX_BYTES * 0.9) break;
    replies.delete(oldKey);
    generation.bytes -= sizeOf(oldKey, oldReply);
  }
  return reply;
}

function sizeOf(key: string, { body }: Encoded): number {
  return typeof body === "string"
    ? key.length + body.length + ENTRY_OVERHEAD_BYTES
    : Number.POSITIVE_INFINITY;
}
