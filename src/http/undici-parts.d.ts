// The parts of undici that dispatcher.ts takes. They are typed only under the package's main entry.

declare module "undici/lib/dispatcher/env-http-proxy-agent.js" {
  export { EnvHttpProxyAgent as default } from "undici";
}

declare module "undici/lib/dispatcher/dispatcher.js" {
  export { Dispatcher as default } from "undici";
}

declare module "undici/lib/api/index.js" {
  const api: Pick<import("undici").Dispatcher, "request" | "connect">;
  export default api;
}
