export const IDENTITY_TYPES = [
  "npm",
  "pypi",
  "oci",
  "nuget",
  "go",
  "git",
  "smithery",
  "remote",
  "local",
  "unknown",
] as const;

export type IdentityType = (typeof IDENTITY_TYPES)[number];

/** Which server an entry launches. It is the only part of a launch that may be shown or sent. */
export interface Identity {
  type: IdentityType;
  /** Null for `local` and `unknown`. */
  name: string | null;
  /** Null unless exact. */
  version: string | null;
}
