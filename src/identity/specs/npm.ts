import { isPath, LOCAL, type Named, named, readable, UNKNOWN } from "../launcher.js";
import { readRepository } from "./git.js";

const NAME_AND_SELECTOR = /^((?:@[\w.~-]+\/[\w.~-]+)|[A-Za-z\d][\w.~-]*)(?:@(.*))?$/s;
const EXACT_VERSION = /^=?v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)(?:\+[\w.-]+)?$/;
const COMPARATOR = /^(?:[<>=^~]{0,2}v?(?:[\dxX*]+(?:\.[\dxX*]+){0,2}(?:-[\w.-]+)?)?|-|\|\|)$/;
const HOSTS: Record<string, string> = {
  github: "github.com",
  gitlab: "gitlab.com",
  bitbucket: "bitbucket.org",
};

/** What `npm install <spec>` would install. */
export function readNpmSpec(written: string): Named {
  const spec = readable(written).replace(/^npm:/, "");
  const source = readSource(spec);
  if (source) return source;

  const [, name, selector = ""] = NAME_AND_SELECTOR.exec(spec) ?? [];
  if (!name) return UNKNOWN;
  // In `name@npm:other` and `name@github:owner/repo`, the name is only an alias.
  if (selector.startsWith("npm:")) return selector.includes("@npm:") ? UNKNOWN : readNpmSpec(selector);
  if (/[:/]/.test(selector) && !/^(?:[${]|catalog:)/.test(selector)) return readSource(selector) ?? UNKNOWN;
  return named("npm", name, exactNpmVersion(selector), rangeOf(selector));
}

export function exactNpmVersion(selector: string): string | null {
  return EXACT_VERSION.exec(selector)?.[1] ?? null;
}

export function isNpmName(text: string): boolean {
  const match = NAME_AND_SELECTOR.exec(text);
  return match !== null && match[2] === undefined;
}

function rangeOf(selector: string): string | null {
  if (!/\d/.test(selector) || EXACT_VERSION.test(selector)) return null;
  const comparators = selector.replaceAll("||", " || ").trim().split(/\s+/);
  return comparators.every((comparator) => COMPARATOR.test(comparator)) ? selector : null;
}

/** A spec that says where the package is, instead of naming it. Undefined for any other. */
function readSource(spec: string): Named | undefined {
  if (isPath(spec) || /^(?:file|link|workspace|portal):/.test(spec)) return LOCAL;
  const [location = "", fragment] = spec.split("#", 2);
  const ref = fragment?.split("::", 1)[0];

  const [, service = "", repository] = /^(github|gitlab|bitbucket):(.*)$/s.exec(location) ?? [];
  if (repository) return readRepository(`https://${HOSTS[service]}/${repository}`, ref);
  if (/^(?:git(?:\+\w+)?:\/\/|ssh:\/\/|git@[\w.-]+\.[a-z]+:)/i.test(location))
    return readRepository(location, ref);
  if (/^https?:/i.test(location)) {
    const isHosted = /^https?:\/\/(?:[^/]*@)?(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org)\//i.test(
      location,
    );
    const isDownload = /\.(?:tgz|tar|gz|zip)(?:\?|$)|\/-\//i.test(location);
    return isHosted && !isDownload ? readRepository(location, ref) : UNKNOWN;
  }
  if (/[@:]/.test(location)) return undefined;
  const depth = location.split(/[\\/]/).length;
  // Many packages are named like a file, such as `mcp.js`, but no folder is in their names.
  const isFile = /\.(?:tgz|tar|tar\.gz)$/i.test(location) || (depth > 1 && /\.[cm]?[jt]s$/.test(location));
  if (isFile || depth > 2 || location.includes("\\")) return LOCAL;
  return depth === 2 ? readRepository(`https://github.com/${location}`, ref) : undefined;
}
