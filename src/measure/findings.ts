interface Definition {
  /** Follows the tool's name. */
  message: string;
  remedy: string;
}

/** Each of these makes a tool `broken`, once it has happened again in a fresh process. */
export const FAULTS = {
  crash: {
    message: "crashes the server",
    remedy: "Catch the failure in the tool, and return it with isError: true.",
  },
  "malformed-result": {
    message: "returns a malformed result",
    remedy: "Return an object whose content is an array of valid content blocks.",
  },
  "invalid-output": {
    message: "returns a result that breaks its own output schema",
    remedy: "Make structuredContent match outputSchema, or correct the schema.",
  },
  "missing-output": {
    message: "declares an output schema but returns no structured content",
    remedy: "Return structuredContent, or remove outputSchema.",
  },
  "runtime-exception": {
    message: "throws a runtime exception on valid input",
    remedy: "Fix the bug. If the input should be refused, say so in the schema.",
  },
  "modifies-files": {
    message: "is marked read-only but changes or deletes files",
    remedy: "Stop the write, or remove readOnlyHint.",
  },
  "case-failed": {
    message: "fails a call that is known to be good",
    remedy: "Fix the tool, or correct the case.",
  },
} as const satisfies Record<string, Definition>;

/** Each of these costs a working tool its points, once. */
export const LESSER_FINDINGS = {
  "crash-on-invalid-input": {
    points: 15,
    message: "crashes the server on invalid input",
    remedy: "Validate the arguments, and refuse bad ones with isError: true.",
  },
  "exception-on-invalid-input": {
    points: 10,
    message: "throws a runtime exception on invalid input",
    remedy: "Validate the arguments, and say what is wrong with them.",
  },
  "exception-before-setup": {
    points: 10,
    message: "throws a runtime exception until another tool has been called",
    remedy: "Refuse the call with a message that names the tool to call first.",
  },
  "error-as-success": {
    points: 10,
    message: "returns an error as a success",
    remedy: "Set isError: true on a result that reports a failure.",
  },
  "overwrites-output-path": {
    points: 10,
    message: "is marked read-only but overwrites the file that it is told to save to",
    remedy: "Remove readOnlyHint, or refuse a path that exists.",
  },
  "accepts-invalid-input": {
    points: 5,
    message: "accepts input that its own schema rejects",
    remedy: "Validate the arguments, or loosen the schema to say what the tool takes.",
  },
  "stack-trace": {
    points: 5,
    message: "puts a stack trace in its errors",
    remedy: "Log the trace to stderr, and return only the message.",
  },
  "stray-stdout": {
    points: 5,
    message: "writes text that is not a protocol message to stdout",
    remedy: "Log to stderr.",
  },
} as const satisfies Record<string, Definition & { points: number }>;

/** These explain a score without changing it. */
export const REMARKS = {
  "intermittent-failure": {
    message: "fails on an input that it also succeeds on",
    remedy: "Look for state that one call leaves behind for the next.",
  },
  "runtime-dependent": {
    message: "is broken on another runtime",
    remedy: "Run the server on the runtime on which it works.",
  },
} as const satisfies Record<string, Definition>;

export const FINDINGS = { ...FAULTS, ...LESSER_FINDINGS, ...REMARKS };

export type FaultCode = keyof typeof FAULTS;
export type LesserCode = keyof typeof LESSER_FINDINGS;
export type FindingCode = keyof typeof FINDINGS;

export const FAULT_CODES = Object.keys(FAULTS) as [FaultCode, ...FaultCode[]];
export const LESSER_CODES = Object.keys(LESSER_FINDINGS) as [LesserCode, ...LesserCode[]];
