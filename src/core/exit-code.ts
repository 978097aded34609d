export type ExitCode = 0 | 1 | 2 | 3;

/** How a command ended. With nothing set, it passed. */
export interface Outcome {
  badInvocation?: boolean;
  gateFailed?: boolean;
  /** There was no input, or some of the work could not be completed. */
  incomplete?: boolean;
}

export function exitCodeFor(outcome: Outcome): ExitCode {
  if (outcome.badInvocation) return 2;
  // A known failure matters more than whatever else could not be looked at.
  if (outcome.gateFailed) return 1;
  return outcome.incomplete ? 3 : 0;
}
