import { VouchError } from "../../core/errors.js";

/** A model gave no usable reply. That says nothing about the server, so it is never a miss. */
export class ModelError extends VouchError {
  override name = "ModelError";
  /** Whether other requests would fail in the same way, so that there is no point in going on. */
  readonly isFatal: boolean;

  constructor(
    code: "provider-error" | "cost-limit" | "cut-off" | "bad-reply",
    message: string,
    { isFatal }: { isFatal: boolean },
  ) {
    super(code, message);
    this.isFatal = isFatal;
  }
}
