import type { IncomingMessage } from "node:http";
import { accessOf } from "../store/tokens.js";
import { Refusal } from "./problem.js";
import type { Registry, Route } from "./route.js";

export function needsToken({ access }: Route, { settings }: Registry): boolean {
  return access === "publish" || (access === "read" && settings.isPrivate);
}

export async function checkToken(incoming: IncomingMessage, route: Route, registry: Registry): Promise<void> {
  const token = tokenIn(incoming, route);
  const access = token === undefined ? undefined : await accessOf(registry.database, token);
  if (access === undefined) {
    // A page shows a badge and links to the API, and a browser signs in to those only when it is asked to.
    const isBrowser = route.isPage || /^(text\/html|image\/)/.test(incoming.headers.accept ?? "");
    const challenge = `${isBrowser ? "Basic" : "Bearer"} realm="vouch registry"`;
    const detail = token === undefined ? whyNeeded(route) : "The token is not known here, or was revoked.";
    throw new Refusal(401, "unauthorized", detail, { "www-authenticate": challenge });
  }
  if (route.access === "publish" && access !== "publish") {
    throw new Refusal(403, "forbidden", "The token is read-only, so it cannot publish.");
  }
}

function whyNeeded({ access, isPage }: Route): string {
  if (access === "publish") return "Publishing needs a bearer token.";
  if (isPage) return "This registry is private. Sign in with any user name, and a token as the password.";
  return "This registry is private, so reading needs a bearer token.";
}

function tokenIn({ headers }: IncomingMessage, { method }: Route): string | undefined {
  const [, scheme = "", value = ""] = /^(\w+) +(\S+)$/.exec(headers.authorization ?? "") ?? [];
  if (scheme.toLowerCase() === "bearer") return value;
  // A browser can send a token only as a password. It does so unasked, for any site, so that cannot write.
  if (scheme.toLowerCase() !== "basic" || method !== "GET") return undefined;
  const login = Buffer.from(value, "base64").toString();
  return login.slice(login.indexOf(":") + 1);
}
