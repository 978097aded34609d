import type { TestContext } from "vitest";
import { canRun, need } from "./needs.js";

const hasSandbox = canRun("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true");

export function needSandbox(context: TestContext) {
  need(context, "a working bubblewrap", hasSandbox);
}
