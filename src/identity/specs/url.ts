import { hasVariable, withDefaults } from "../../config/variables.js";
import { LOCAL, type Named, named, UNKNOWN } from "../launcher.js";
import { isPublicHost } from "../names.js";

const SOCKET = /^(?:unix|pipe|npipe|file|https?\+unix):/i;
const HOSTNAME = /^(?:[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[a-f\d:.]+\])$/;

/** The server at a URL. Only the hostname is kept: any other part may be a secret. */
export function readUrl(written: string): Named {
  const url = withDefaults(written).trim();
  if (SOCKET.test(url)) return LOCAL;
  if (!/^(?:https?|wss?):\/\//i.test(url))
    return /^(?:localhost|127\.0\.0\.1)[:/]/i.test(url) ? LOCAL : UNKNOWN;
  const host = hostOf(url);
  if (host === null) return UNKNOWN;
  return isPublicHost(host) ? named("remote", host, null) : LOCAL;
}

/** The lower-case hostname of a URL of any scheme, or null if it cannot be told for sure. */
export function hostOf(url: string): string | null {
  const [, authority = "", path = ""] = /^[^:/]*:\/\/([^/?#\\]*)(\/[^?#]*|[^/]*)/.exec(url) ?? [];
  // In `https://user:12/34@host`, a `/`, `?` or `#` in the password would make the user name read as the host.
  if (
    /(?<!\/)@/.test(path) &&
    !/^(?:git|ssh)/i.test(url) &&
    !authority.includes("@") &&
    authority.includes(":")
  ) {
    return null;
  }
  const hostAndPort = authority.slice(authority.lastIndexOf("@") + 1);
  const [, host = "", port = ""] = /^(\[[^\]]*\]|[^:]*)(?::(.*))?$/s.exec(hostAndPort) ?? [];
  const isPort = /^\d*$/.test(port) || hasVariable(port) || /^(?:<.*>|\{.*\}|[A-Z_]*PORT)$/.test(port);
  if (!isPort || hasVariable(host) || host.length > 255 || !URL.canParse(`http://${host}`)) return null;
  const hostname = new URL(`http://${host}`).hostname.replace(/\.$/, "");
  return HOSTNAME.test(hostname) ? hostname : null;
}

export function isUrl(word: string): boolean {
  return /^\s*(?:https?|wss?):\/\//i.test(withDefaults(word));
}
