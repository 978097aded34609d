import type { CallOutcome, ErrorClass } from "./batch.js";

/** JSON-RPC's codes, the first SDK's own, HTTP statuses, and the second SDK's names. */
const BY_CODE = new Map<unknown, ErrorClass>([
  [-32601, "method_not_found"],
  [-32602, "invalid_params"],
  [-32603, "internal_error"],
  [-32000, "connection_error"],
  [-32001, "timeout"],
  [401, "unauthorized"],
  [403, "unauthorized"],
  [408, "timeout"],
  [429, "rate_limited"],
  [500, "internal_error"],
  [502, "connection_error"],
  [503, "connection_error"],
  [504, "timeout"],
  ["REQUEST_TIMEOUT", "timeout"],
  ["CONNECTION_CLOSED", "connection_error"],
  ["NOT_CONNECTED", "connection_error"],
  ["SEND_FAILED", "connection_error"],
  ["INVALID_RESULT", "invalid_result"],
]);

/** Both SDKs report a result that breaks its schema with the code for bad input. */
const BAD_OUTPUT = /Structured content does not match|has an output schema but|Invalid tools\/call result/;

export function outcomeOfResult(result: unknown): CallOutcome {
  return (result as { isError?: unknown } | null)?.isError === true ? "tool_error" : "success";
}

/** It reads the error only to choose from the closed list, and imports neither SDK to do so. */
export function classOfError(error: unknown): ErrorClass {
  const { name, message, code, status }: Record<string, unknown> = Object(error);
  const text = typeof message === "string" ? message.slice(0, 300) : "";
  if (name === "$ZodError" || name === "ZodError" || BAD_OUTPUT.test(text)) return "invalid_result";
  if (text === "fetch failed" || text === "Not connected") return "connection_error";
  return BY_CODE.get(status) ?? BY_CODE.get(code) ?? "other";
}
