import { LOCAL, type Named, named, UNKNOWN } from "../launcher.js";
import { isPublicHost } from "../names.js";
import { hostOf } from "./url.js";

/** A release tag or a commit. Anything else is a branch, or may be one. */
const FIXED_REF =
  /^(?:v?\d+(?:\.\d+)+(?:[-+.]?(?:a|b|rc|alpha|beta|dev|post|pre)[.\d]*)?|(?=.*\d)[a-f\d]{7,40})$/;
/** On these hosts a longer path is a page or a file of the repository. */
const TWO_LEVEL_HOSTS = ["github.com", "bitbucket.org", "codeberg.org"];

/** A repository's URL without its ref, or scp's form of one: `git@github.com:owner/repo.git`. */
export function readRepository(written: string, ref: string | undefined): Named {
  if (/^(?:git\+)?file:/i.test(written)) return LOCAL;
  const url = written.replace(/^(?:(?:git\+)?ssh:\/\/)?([\w.-]+@[\w.-]+):(?!\d+\/)\/?/, "ssh://$1/");
  const host = hostOf(url)?.replace(/^www\./, "");
  if (!host) return UNKNOWN;
  if (!isPublicHost(host)) return LOCAL;

  const path = /^[^:/]*:\/\/[^/?#]*\/([^?#]*)/.exec(url)?.[1] ?? "";
  const parts = path.replace(/(?:\.git)?\/?$/i, "").split("/");
  const isRepository = parts.every((part) => /^~?[\w.-]+$/.test(part) && /[^.]/.test(part));
  if (!isRepository || (TWO_LEVEL_HOSTS.includes(host) && parts.length !== 2)) return UNKNOWN;
  const version = ref !== undefined && FIXED_REF.test(ref) ? ref : null;
  const found = named("git", [host, ...parts].join("/"), version);
  // The case is dropped last, since tokens are told by it.
  return { ...found, identity: { ...found.identity, name: found.identity.name?.toLowerCase() ?? null } };
}
