import * as z from "zod";

/** The body of every error, as `application/problem+json` (RFC 9457). */
export const problemSchema = z.looseObject({
  type: z.string().optional(),
  title: z.string().optional(),
  status: z.int().optional(),
  detail: z.string().optional(),
});

export type Problem = z.infer<typeof problemSchema>;
