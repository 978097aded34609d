import type { Mask } from "../connect/mask.js";
import { shortList } from "../output/list.js";
import type { ToolEvidence, Trial } from "./evidence.js";
import { metNull, onlyMetNull } from "./judge.js";
import type { Probe } from "./probe.js";

/** A made-up value in one of these would change how the runtime itself behaves. */
const RUNTIME_VARIABLE = /^(NODE_|PYTHON|LD_|LC_|XDG_)|_PROXY$|^(TMPDIR|TE?MP|TZ|LANG|DEBUG|CI)$/;
const ADDRESS_VARIABLE = /(^|_)(UR[LI]|ENDPOINT|BASE)(_|$)/;

/**
 * A client hands the user's variables on to a server, and vouch does not. So a tool that only ever met null is
 * tried again with made-up values in the variables that the server reads, and is excused if that ends it.
 */
export async function excuseUnsetVariables(
  first: Probe,
  mask: Mask,
  probeWith: (changes: { variables: Record<string, string>; focus: string[] }) => Promise<Probe>,
): Promise<Probe> {
  const names = first.unsetVariables.filter((name) => !RUNTIME_VARIABLE.test(name));
  const focus = first.tools.filter(onlyMetNull).map(({ name }) => name);
  if (names.length === 0 || focus.length === 0) return first;
  const variables = Object.fromEntries(names.map((name) => [name, madeUp(name)]));
  const second = await probeWith({ variables, focus }).catch(() => undefined);
  const isCured = (tool: ToolEvidence): boolean => {
    const trials = second?.tools.find(({ name }) => name === tool.name)?.trials ?? [];
    return focus.includes(tool.name) && trials.length > 0 && !trials.some(metNull);
  };
  const cured = first.tools.filter(isCured);
  if (cured.length === 0) return first;
  const warning =
    `Not judged for lack of a variable: ${shortList(cured.map(({ name }) => name))}. ` +
    `The server reads ${shortList(names)}, which the entry's env does not set.`;
  return {
    ...first,
    tools: first.tools.map((tool) =>
      cured.includes(tool) ? { ...tool, trials: tool.trials.map(excuse) } : tool,
    ),
    warnings: [...first.warnings, mask(warning)],
  };
}

function excuse(trial: Trial): Trial {
  return metNull(trial) ? { ...trial, outcome: { kind: "excused", reason: "environment" } } : trial;
}

function madeUp(name: string): string {
  return ADDRESS_VARIABLE.test(name) ? "https://example.invalid" : "sample";
}
