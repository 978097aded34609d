import { hash } from "node:crypto";
import { raw } from "hono/html";
import { type Html, html } from "../../output/html.js";
import type { Reply } from "../http/reply.js";
import type { Call } from "../http/route.js";
import { STYLES } from "./styles.js";

/** No script runs, and the one style sheet is named by its hash. */
const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${hash("sha256", STYLES, "base64")}'`,
  "img-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

export const LOGO = html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 28 28" width="28" height="28" aria-hidden="true">
  <rect width="28" height="28" rx="8" fill="#0f8a62"/>
  <path d="M7.5 13l5 7.5L20.5 8" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>
</svg>`;

export interface PageContent {
  title: string;
  section?: "servers" | "methodology";
  body: Html;
}

/** The way from a page to the home page. Links are relative, so that a proxy may serve the registry under a path. */
export function rootOf({ request }: Call): string {
  const depth = new URL(request.url).pathname.split("/").length - 2;
  return "../".repeat(depth) || "./";
}

export function page(call: Call, { title, section, body }: PageContent): Reply {
  const root = rootOf(call);
  const document = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · vouch</title>
<link rel="icon" href="${root}favicon.svg" type="image/svg+xml">
<style>${raw(STYLES)}</style>
</head>
<body>
<header class="masthead"><div class="wrap">
  <a class="brand" href="${root}">${LOGO}vouch</a>
  <nav aria-label="Site">
    <a href="${root}" aria-current="${String(section === "servers")}">Servers</a>
    <a href="${root}methodology" aria-current="${String(section === "methodology")}">Methodology</a>
    <a href="${root}openapi.json">API</a>
  </nav>
</div></header>
<main class="wrap">${body}</main>
<footer class="wrap">
  <span>Each score comes from calling the tool. A tool that could not be called has no score.</span>
  <a href="${root}v1/export" download="scores.json" rel="nofollow">Download all scores</a>
</footer>
</body>
</html>
`;
  return {
    type: "text/html; charset=utf-8",
    body: String(document),
    headers: { "content-security-policy": POLICY, "referrer-policy": "no-referrer" },
  };
}
