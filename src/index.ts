import type { CheckOptions } from "./check/options.js";
import type { CheckReport } from "./check/report.js";

export type { CheckOptions } from "./check/options.js";
export type {
  CheckReport,
  Diagnostic,
  FindingReport,
  MatchReport,
  ServerReport,
  ServerStatus,
  ToolReport,
  ToolStatus,
  UsageReport,
} from "./check/report.js";
export { UsageError, VouchError } from "./core/errors.js";
export type { Identity, IdentityType } from "./identity/identity.js";

/**
 * Checks a client config against published scores, and returns what `vouch check --json` prints.
 * It prints nothing, and rejects only with a `UsageError` for a bad option or policy.
 */
export async function check(options: CheckOptions = {}): Promise<CheckReport> {
  // Loaded on first use, so that importing the package stays cheap.
  const { checkWithOptions } = await import("./check/library.js");
  return checkWithOptions(options);
}
