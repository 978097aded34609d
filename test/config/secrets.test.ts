import { expect, test } from "vitest";
import { literalSecretPlaces } from "../../src/config/secrets.js";
import { resolve, stdio } from "../identity/support.js";

const SECRET = "q7Rw2mZp9Lk4Vb8Tn3Xc6Hd1";
const ISSUED = `ghp_${SECRET}`;

test.each([
  [["--api-key", SECRET], "args[1]"],
  [[`--accessToken=${SECRET}`], "args[0]"],
  [["-e", `DB_PASSWORD=${SECRET}`], "args[1]"],
  [["--header", `Authorization: Bearer ${SECRET}`], "args[1]"],
  [["-H", "X-API-Key", SECRET], "args[2]"],
  [["--config", JSON.stringify({ host: "db", apiKey: SECRET })], "args[1]"],
  [[`postgres://app:${SECRET}@db/app`], "args[0]"],
  [["-c", `npx files --token ${SECRET}`], "args[1]"],
  [["start", ISSUED], "args[1]"],
])("%j holds a secret at %s", (args, place) => {
  expect(literalSecretPlaces(stdio(["a", ...args]))).toEqual([place]);
});

test("env values, headers and URLs are named by place", () => {
  const env = { API_KEY: SECRET, OTHER: ISSUED, TOKEN: `\${TOKEN:-${SECRET}}`, REGION: "eu-west-1" };
  expect(literalSecretPlaces(stdio("a", { env }))).toEqual(["env.API_KEY", "env.OTHER", "env.TOKEN"]);
  for (const url of [`https://example.com/s/${SECRET}/mcp`, `https://example.com?a=1&apiKey=${SECRET}`]) {
    const launch = { kind: "remote", url, headers: { X: `Bearer ${SECRET}` }, transport: null } as const;
    expect(literalSecretPlaces(launch)).toEqual(["url", "headers.X"]);
  }
});

test.each([
  ["API_KEY", "${API_KEY}"],
  ["API_KEY", "${input:key1}"],
  ["API_KEY", "{env:API_KEY1}"],
  ["API_KEY", "<key-goes-in-1>"],
  ["API_KEY", "YOUR_API_KEY_1"],
  ["API_KEY", "op://vault/item/field1"],
  ["TOKEN", `ghp_${"x".repeat(36)}`],
  ["AUTHORIZATION", "Bearer ${TOKEN}"],
  ["TOKEN_FILE", "secrets/token1"],
  ["MAX_TOKENS", "100000000"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "keys/account1.json"],
  ["STRIPE_PUBLISHABLE_KEY", SECRET],
  ["AUTH", "disabled"],
  ["DATABASE_URL", "postgres://postgres:postgres@localhost/app"],
  ["DATABASE_URL", "postgres://app:${PASSWORD}@localhost/app"],
  ["DOCS", "https://example.com/model-context-protocol-servers-2025/mcp"],
])("%s=%s is no secret", (name, value) => {
  expect(literalSecretPlaces(stdio(["a", `${name}=${value}`], { env: { [name]: value } }))).toEqual([]);
});

test.each(["npx -y", "uvx", "dnx", "npx @smithery/cli run"])("a token after %s is not a name", (launcher) => {
  expect(resolve(`${launcher} ${ISSUED}`).identity).toEqual({ type: "unknown", name: null, version: null });
});
