import { html } from "../../output/html.js";
import type { Refusal } from "../http/problem.js";
import type { Reply } from "../http/reply.js";
import type { Call } from "../http/route.js";
import { page, rootOf } from "./layout.js";

export function errorPage({ status, title, message, headers }: Refusal, call: Call): Reply {
  const body = html`<section class="hero">
    <p class="eyebrow">Error ${status}</p>
    <h1>${title}</h1>
    <p class="lead">${message}</p>
    <p><a href="${rootOf(call)}">See all servers</a></p>
  </section>`;
  const reply = page(call, { title, body });
  return { ...reply, status, headers: { ...reply.headers, ...headers } };
}
