/** Why a tool has no score. Where several apply, the first in this list is reported. */
export const REASONS = {
  "not-safe": "may write, so it was not called",
  "invalid-schema": "has a definition or an input schema that cannot be used",
  network: "needs a network or a service that it could not reach",
  auth: "needs credentials",
  quota: "hit a rate limit or a quota",
  environment: "needs a program, module, variable or permission that it did not have",
  timeout: "did not answer in time",
  limit: "was past a limit on output, tools or time",
  precondition: "needs something to be set up first",
  "no-working-input": "refused every input that vouch could make up",
} as const;

export type Reason = keyof typeof REASONS;

export const REASON_CODES = Object.keys(REASONS) as [Reason, ...Reason[]];
