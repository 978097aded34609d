import * as z from "zod";
import { handshakeSchema } from "../connect/handshake.js";
import { MAX_LIST_ITEMS } from "../connect/listing.js";
import { isRecord } from "../core/validation.js";

export const SURFACE_FORMAT = 1;

export const definitionsSchema = z.array(z.unknown()).max(MAX_LIST_ITEMS);

/** Null where a file does not say which server it came from. */
export const identitySchema = z
  .object({ type: z.string(), name: z.string().nullable(), version: z.string().nullable() })
  .nullable();

export const surfaceSchema = z.object({
  key: z.string().min(1),
  identity: identitySchema.default(null),
  /** Null for a bare tool list, of which nothing else is known. */
  handshake: handshakeSchema.nullable().default(null),
  /** In the server's order and as it sent them, malformed ones included. `parseTools` sorts them out. */
  tools: definitionsSchema,
  // Each of these is absent if it was not asked for.
  prompts: definitionsSchema.optional(),
  resources: definitionsSchema.optional(),
  resourceTemplates: definitionsSchema.optional(),
});

/** All that one server tells an agent before the first call. */
export type Surface = z.infer<typeof surfaceSchema>;

export type ExtraList = "prompts" | "resources" | "resourceTemplates";
export const EXTRA_LISTS: readonly ExtraList[] = ["prompts", "resources", "resourceTemplates"];

/** A field of a listed item, if it is there and is text. */
export function textOf(definition: unknown, field: string): string | undefined {
  const value = isRecord(definition) ? definition[field] : undefined;
  return typeof value === "string" && value !== "" ? value : undefined;
}
