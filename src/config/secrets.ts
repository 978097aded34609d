import type { Launch } from "./entry.js";
import { hasVariable, withDefaults } from "./variables.js";

/** Tokens whose issuers give them a shape of their own. */
const ISSUED_TOKEN = new RegExp(
  `(?<![\\w-])(?:${[
    "gh[pousr]_[A-Za-z0-9]{20}",
    "github_pat_\\w{20}",
    "glpat-[\\w-]{20}",
    "sk-(?:ant-|proj-|or-v1-)[\\w-]{20}",
    "(?:sk|fc|tvly|pplx|ctx7sk)-(?=[\\w-]{0,20}\\d)(?:[A-Za-z0-9]{20}|[a-f0-9]{8}-[a-f0-9]{4}-)",
    "[sr]k_(?:live|test)_[A-Za-z0-9]{16}",
    "xox[abceprs]-\\d[\\w-]{16}",
    "(?:AKIA|ASIA)[A-Z0-9]{16}",
    "AIza[\\w-]{35}",
    "(?:sbp|ntn|npm|hf|napi|lin_api|secret)_[A-Za-z0-9]{30}",
    "figd_[\\w-]{30}",
    "eyJ[\\w-]{10,2000}\\.eyJ",
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
  ].join("|")})`,
);

/** The last word of a name whose value is a secret. `TOKEN_FILE` and `MAX_TOKENS` end otherwise. */
const SECRET_NAME =
  /(?:token|secret|password|passwd|passphrase|apikey|authorization|(?:^|_)(?:key|pass|pat|auth|cookie|credentials?))$/;
const HARMLESS_NAME =
  /(?:^|_)(?:public|publishable|anon|project|space|sort|primary|partition|cache|issue|idempotency)_key$|^(?:no|use|skip|disable|enable|require)_/;
const PLACEHOLDER =
  /^[<[{(]|your|x{4}|\*{3}|\.{3}|…|example|placeholder|change.?me|replace|redacted|dummy|(?:^|[\W_])(?:here|insert|enter|todo)(?:$|[\W_])/i;
/** Paths, and references to secret managers. */
const POINTER =
  /^(?:[~.]{0,2}[\\/]|[A-Za-z]:[\\/]|[a-z][a-z\d+]{0,20}:\/\/|arn:)|\.(?:json|pem|key|p8|txt|env)$/;
/** `name=value`, `name: value` and `"name": "value"`, as in flags, queries, headers, scripts and JSON. */
const PAIR =
  /(?<![\w-])([\w-]{1,100})\\?["']? {0,2}[:=] {0,2}\\?["']?(?=((?:(?:Bearer|Basic|Token) )?[^\s"'&;,\\]{1,200}))/gi;
const FLAG_AND_VALUE = /(?<!\S)(--[\w-]{1,100}) {1,4}["']?(?=([^\s"']{1,200}))/g;
const URL_PASSWORD = /:\/\/[^\s/:@]{0,200}:([^\s/@]{1,200})@/g;
const SHORTEST_SECRET = 8;

/** Where a launch seems to hold a secret as plain text: `env.API_KEY`, `args[3]`, `headers.Authorization`, `url`. */
export function literalSecretPlaces(launch: Launch): string[] {
  if (launch.kind === "remote") {
    return [...(holdsSecret(launch.url) ? ["url"] : []), ...placesIn("headers", launch.headers)];
  }
  const args = launch.args.flatMap((arg, index) => {
    const previous = launch.args[index - 1] ?? "";
    const isNamed = previous.startsWith("-") || /^(?:-H|--headers)$/.test(launch.args[index - 2] ?? "");
    const name = isNamed && !previous.includes("=") ? previous : "";
    return isNamedSecret(name, withDefaults(arg)) || holdsSecret(arg) ? [`args[${index}]`] : [];
  });
  return [...(holdsSecret(launch.command) ? ["command"] : []), ...args, ...placesIn("env", launch.env)];
}

export function holdsIssuedToken(text: string): boolean {
  return ISSUED_TOKEN.test(text);
}

function placesIn(field: string, table: Record<string, string>): string[] {
  return Object.entries(table)
    .filter(([name, value]) => isNamedSecret(name, withDefaults(value)) || holdsSecret(value))
    .map(([name]) => placeOf(field, name));
}

/** `env.NAME`, or only `env` where the name looks as if a value had been written into it. */
export function placeOf(field: string, name: string): string {
  return /^[\w.-]{1,100}$/.test(name) && !holdsIssuedToken(name) ? `${field}.${name}` : field;
}

function holdsSecret(written: string): boolean {
  const text = withDefaults(written);
  if (holdsIssuedToken(text) && !/x{8}|example/i.test(text)) return true;
  for (const pattern of [PAIR, FLAG_AND_VALUE]) {
    for (const [, name = "", value = ""] of text.matchAll(pattern))
      if (isNamedSecret(name, value)) return true;
  }
  for (const [, password = ""] of text.matchAll(URL_PASSWORD)) if (isLiteralSecret(password)) return true;
  return hasKeyInPath(text);
}

function isNamedSecret(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[\W_]+/g, "_")
    .replace(/^_/, "")
    .toLowerCase();
  const hasScheme = /^Bearer /i.test(value);
  const isSecretName = SECRET_NAME.test(words) && !HARMLESS_NAME.test(words);
  return (hasScheme || isSecretName) && isLiteralSecret(value.replace(/^(?:Bearer|Basic|Token) +/i, ""));
}

function isLiteralSecret(value: string): boolean {
  if (value.length < SHORTEST_SECRET || value.startsWith("-") || /\s/.test(value)) return false;
  // A few plain words are a setting, a default or a variable's name: `disabled`, `postgres`, `GITHUB_TOKEN`.
  const isWords = value.length < 40 && /^(?:[a-z_-]+|[A-Z_-]+|[A-Z][a-z]+)$/.test(value);
  const isReference = /^\$|\$[{(]|^%\w+%$/.test(value) || (hasVariable(value) && !value.includes("$"));
  return !isWords && !isReference && !PLACEHOLDER.test(value) && !POINTER.test(value);
}

/** Some hosted servers put the key in the path: a long run of mixed letters and digits, or a UUID. */
function hasKeyInPath(text: string): boolean {
  const path = /^https?:\/\/[^/?#]*([^?#]*)/.exec(text)?.[1] ?? "";
  return path.split("/").some((part) => {
    const isRandom = /^[\w=+-]{24,}$/.test(part) && (part.match(/\d[A-Za-z]|[a-z][A-Z]/g)?.length ?? 0) >= 5;
    const isCommit = /^[a-f\d]{40}$/.test(part);
    return isRandom && !isCommit && !PLACEHOLDER.test(part);
  });
}
