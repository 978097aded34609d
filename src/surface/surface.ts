import * as z from "zod";
import { handshakeSchema } from "../connect/handshake.js";

export const SURFACE_FORMAT = 1;

const definitions = z.array(z.unknown());

export const surfaceSchema = z.object({
  key: z.string().min(1),
  /** Null where a file does not say which server it came from. */
  identity: z
    .object({ type: z.string(), name: z.string().nullable(), version: z.string().nullable() })
    .nullable()
    .default(null),
  /** Null for a bare tool list, of which nothing else is known. */
  handshake: handshakeSchema.nullable().default(null),
  /** In the server's order and as it sent them, malformed ones included. `parseTools` sorts them out. */
  tools: definitions,
  // Each of these is absent if it was not asked for.
  prompts: definitions.optional(),
  resources: definitions.optional(),
  resourceTemplates: definitions.optional(),
});

/** All that one server tells an agent before the first call. */
export type Surface = z.infer<typeof surfaceSchema>;

/** What `inspect --json` prints and `--surface` reads. */
export interface SavedSurfaces {
  format: typeof SURFACE_FORMAT;
  servers: Surface[];
}

export type ExtraList = "prompts" | "resources" | "resourceTemplates";
export const EXTRA_LISTS: readonly ExtraList[] = ["prompts", "resources", "resourceTemplates"];
