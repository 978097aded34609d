/** A failure that the user can act on. Its message names the cause and is shown without a stack trace. */
export class VouchError extends Error {
  override name = "VouchError";
  /** A stable kebab-case name, printed in JSON output. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** A bad invocation: a flag, an option or a policy that has to change before any work can start. */
export class UsageError extends VouchError {
  override name = "UsageError";

  constructor(message: string, code = "usage") {
    super(code, message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
