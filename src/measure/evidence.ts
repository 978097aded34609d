import * as z from "zod";
import { readDocument } from "../core/document.js";
import { VouchError } from "../core/errors.js";
import { MEBIBYTE } from "../core/read-text.js";
import { describeIssue, isRecord } from "../core/validation.js";
import { measurementSchema } from "../scores/format.js";
import { FAULT_CODES, LESSER_CODES } from "./findings.js";
import { REASON_CODES } from "./reasons.js";

export const EVIDENCE_FORMAT = 1;
const MAX_EVIDENCE_BYTES = 256 * MEBIBYTE;

const reasonSchema = z.enum(REASON_CODES);

const outcomeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("success") }),
  /** A polite error, which may well be the right answer to the input. */
  z.object({
    kind: z.literal("refusal"),
    /** It says only that something went wrong, and gives no reason. */
    isUnexplained: z.boolean().optional(),
  }),
  /** A failure with a cause outside the tool. */
  z.object({ kind: z.literal("excused"), reason: reasonSchema }),
  z.object({
    kind: z.literal("fault"),
    code: z.enum(FAULT_CODES),
    /** In vouch's own words, so that it can be published. */
    detail: z.string().optional(),
    isMissingValue: z.boolean().optional(),
  }),
]);

const trialSchema = z.object({
  purpose: z.enum(["case", "search", "repeat", "variant", "confirm", "invalid"]),
  /** Equal for trials of one input. */
  input: z.int(),
  /** Equal for trials in one process or HTTP session. */
  process: z.int(),
  arguments: z.record(z.string(), z.unknown()),
  /** The parameters whose values came from another tool or a case. */
  borrowed: z.array(z.string()),
  outcome: outcomeSchema,
  notes: z.array(z.enum(LESSER_CODES)),
  ms: z.number(),
  triedNetwork: z.boolean(),
  /** The start of the error, masked. It is for the person measuring, and never goes into a scores file. */
  excerpt: z.string().optional(),
  /** Tools that had to be called first for the fault to happen again. */
  after: z.array(z.string()).optional(),
});

const toolEvidenceSchema = z.object({
  name: z.string().min(1),
  readOnly: z.boolean(),
  /** Why there are no trials, or why they stopped short. */
  obstacle: reasonSchema.optional(),
  trials: z.array(trialSchema),
});

const serverEvidenceSchema = z.object({
  key: z.string(),
  record: measurementSchema.pick({
    id: true,
    type: true,
    name: true,
    aliases: true,
    version: true,
    measuredAt: true,
    environment: true,
  }),
  /** What the whole server went without, such as a connection at start-up or a variable that was not set. */
  handicap: reasonSchema.optional(),
  strayOutputAtStart: z.boolean(),
  tools: z.array(toolEvidenceSchema),
});

const evidenceFileSchema = z.object({
  evidenceFormat: z.literal(EVIDENCE_FORMAT),
  servers: z.array(serverEvidenceSchema),
});

export type Outcome = z.infer<typeof outcomeSchema>;
export type Trial = z.infer<typeof trialSchema>;
export type ToolEvidence = z.infer<typeof toolEvidenceSchema>;
export type ServerEvidence = z.infer<typeof serverEvidenceSchema>;
export type EvidenceFile = z.infer<typeof evidenceFileSchema>;

export async function readEvidence(path: string, cwd: string): Promise<EvidenceFile> {
  const { value } = await readDocument(path, { cwd, maxBytes: MAX_EVIDENCE_BYTES });
  if (isRecord(value) && Number(value.evidenceFormat) > EVIDENCE_FORMAT) {
    throw new VouchError(
      "newer-format",
      `${path} has evidence format ${value.evidenceFormat}, and this vouch reads format ${EVIDENCE_FORMAT}. Upgrade vouch.`,
    );
  }
  const parsed = evidenceFileSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new VouchError(
    "invalid-evidence",
    `${path} is not an evidence file: ${describeIssue(parsed.error)}.`,
  );
}
