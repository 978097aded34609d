import { grammar, lastValue, mixedFlags } from "../flags.js";
import { asWritten, type Launcher, LOCAL, named, readable, UNKNOWN } from "../launcher.js";
import type { Resolution } from "../resolution.js";

const DNX = grammar({
  valued: "--version --source --add-source --configfile --framework --arch -a --verbosity -v",
  switches: `--yes -y --prerelease --interactive --allow-roll-forward --disable-parallel --ignore-failed-sources
    --no-http-cache`,
});
const ID_AND_VERSION = /^(\w[\w.-]*)(?:@(.*))?$/s;
const EXACT_VERSION = /^\[?(\d+(?:\.\d+){1,3}(?:-[\w.-]+)?)\]?$/;
const RANGE = /^(?:\d[\d.]*\*|[[(][\d., ]+[\])])$/;

export const dnx: Launcher = { programs: ["dnx"], resolve: runTool };

export const dotnet: Launcher = {
  programs: ["dotnet"],
  resolve([first, ...rest]) {
    if (first === "dnx") return runTool(rest);
    return first === "tool" && (rest[0] === "exec" || rest[0] === "execute") ? runTool(rest.slice(1)) : LOCAL;
  },
};

function runTool(args: string[]): Resolution {
  const parsed = mixedFlags(args, DNX);
  const [, id, attached] = ID_AND_VERSION.exec(readable(parsed.rest[0] ?? "")) ?? [];
  if (!id || !parsed.isSure) return UNKNOWN;
  if (id.endsWith(".cs")) return LOCAL;
  const selector = attached ?? readable(lastValue(parsed, "--version") ?? "");
  const version = EXACT_VERSION.exec(selector)?.[1] ?? null;
  return asWritten(named("nuget", id, version, !version && RANGE.test(selector) ? selector : null));
}
