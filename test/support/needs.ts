import { spawnSync } from "node:child_process";
import type { TestContext } from "vitest";

export function canRun(command: string, ...args: string[]) {
  return spawnSync(command, args, { stdio: "ignore" }).status === 0;
}

/** Skips a test for want of a program. Under `.ci/run`, which installs them all, it fails instead. */
export function need(context: TestContext, what: string, isPresent: boolean) {
  if (isPresent) return;
  if (process.env.VOUCH_TEST_NO_SKIP) throw new Error(`This test needs ${what}.`);
  context.skip(`needs ${what}`);
}
