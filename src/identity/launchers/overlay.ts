import { asWritten, type Context, UNKNOWN } from "../launcher.js";
import type { Resolution } from "../resolution.js";
import { isUrl, readUrl } from "../specs/url.js";

/** `vouch overlay serve`. It is known by its arguments, since vouch may be at any path. */
export function resolveOverlay(args: string[], context: Context): Resolution | undefined {
  if (args[0] !== "overlay" || args[1] !== "serve") return undefined;
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const flags = args.slice(0, end);
  if (!flags.some((flag) => /^--plan(?:=|$)/.test(flag))) return undefined;
  const after = (flag: string): string | undefined =>
    flags.includes(flag) ? flags[flags.indexOf(flag) + 1] : undefined;

  const words = args.slice(end + 1);
  const target = words[0] ?? context.variables[after("--url-from") ?? ""];
  if (typeof target !== "string") return UNKNOWN;
  // The overlay adds the headers, so the server cannot be reached without it.
  if (isUrl(target)) return asWritten(readUrl(target));
  return words.length > 0 ? context.within({ cwd: after("--cwd") }).run(words) : UNKNOWN;
}
