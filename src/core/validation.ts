import type * as z from "zod";

/** The first thing that zod objected to, as `servers[0].name: …`. It never repeats the offending value. */
export function describeIssue(error: z.core.$ZodError): string {
  const [issue] = error.issues;
  if (!issue) return "invalid input";
  const place = issue.path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${String(step)}`))
    .join("");
  const cause = issue.message.replace(/^Invalid (input|option): /, "");
  return place ? `${place}: ${cause}` : cause;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
