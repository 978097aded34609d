import { VouchError } from "../core/errors.js";
import type { ToolEvidence } from "./evidence.js";
import type { Probe } from "./probe.js";

/**
 * A team's own server may read `.env`, its settings or its data from the folder that it starts in. In the
 * scratch folder it then exits or meets null, through no fault of its own, so it is tried in its project too.
 */
export async function withSecondOpinion(
  inScratch: () => Promise<Probe>,
  inProject: (focus?: string[]) => Promise<Probe | undefined>,
): Promise<Probe> {
  let first: Probe;
  try {
    first = await inScratch();
  } catch (error) {
    const second = error instanceof VouchError && error.code === "server-exited" && (await inProject());
    if (second) return second;
    throw error;
  }
  const doubtful = first.tools.filter(mayLackItsProject).map(({ name }) => name);
  if (doubtful.length === 0) return first;
  const second = await inProject(doubtful).catch(() => undefined);
  const there = new Map(second?.interruption ? [] : second?.tools.map((tool) => [tool.name, tool]));
  return {
    ...first,
    tools: first.tools.map((tool) => (mayLackItsProject(tool) && there.get(tool.name)) || tool),
  };
}

function mayLackItsProject({ trials }: ToolEvidence): boolean {
  return trials.some(({ purpose, outcome, excerpt = "" }) => {
    const missesFile = /ENOENT|No such file/i.test(excerpt);
    if (purpose === "invalid" || outcome.kind !== "fault") return false;
    return outcome.isMissingValue === true || missesFile || outcome.code === "case-failed";
  });
}
