import * as z from "zod";
import { MAX_QUERY_LENGTH } from "./api-paths.js";
import { scoresFileSchema } from "./format.js";

// The registry's HTTP API, as both its client and its server see it.

export const searchQuerySchema = z.object({
  /** A config key, a package name or a hostname. */
  q: z.string().min(1).max(MAX_QUERY_LENGTH),
  /** The version that the entry pins. */
  version: z.string().min(1).max(MAX_QUERY_LENGTH).optional(),
});

/**
 * Every server that has `q` among its `searchTermsOf`. The client chooses the version, so without `version`
 * the reply holds all of a server's versions. With it, lower ones may be left out where that one is measured.
 */
export const searchReplySchema = scoresFileSchema;

/** The body of every error, as `application/problem+json` (RFC 9457). */
export const problemSchema = z.looseObject({
  type: z.string().optional(),
  title: z.string().optional(),
  status: z.int().optional(),
  detail: z.string().optional(),
});

export type SearchQuery = z.infer<typeof searchQuerySchema>;
export type Problem = z.infer<typeof problemSchema>;
