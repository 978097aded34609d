import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { MEBIBYTE } from "../../core/read-text.js";
import { realPathOf } from "../../core/same-file.js";
import { ancestry, statOf } from "./paths.js";
import { entriesOf, hasManifest, isShared } from "./views.js";

const MAX_ENTRIES = 5000;
const MAX_BYTES = 30 * MEBIBYTE;
const SOURCE_FILE = /\.([cm]?[jt]s|py)$/;
const NOT_THE_SERVER = /^(\..*|node_modules|venv|__pycache__|tests?|__tests__)$|\.(test|spec)\./;

const NAME = String.raw`([A-Z][A-Z\d_]{0,99})\b`;
/** Reads that are not followed by a fallback or a comparison, and are not themselves the test. */
const BARE_READS = [
  String.raw`process\.env\.${NAME}`,
  String.raw`process\.env\[["']${NAME}["']\]`,
  String.raw`\b(?:getenv|environ\.get)\(["']${NAME}["']\)`,
].map(
  (read) =>
    new RegExp(
      String.raw`(?<!!|\b(?:if|not|typeof) ?\(?(?:os\.)?)${read}(?!\s*(?:[?=]|\|\||&&|!=|(?:or|and|is)\b))`,
      "g",
    ),
);
const DESTRUCTURING = /\{([^{}]{1,1000})\}\s*=\s*process\.env\b(?![.[])/g;
const FIELD_WITHOUT_DEFAULT = new RegExp(String.raw`^\s*${NAME}[^=]*$`);

/** The variables that a server's JavaScript or Python reads with no fallback. Its dependencies are not searched. */
export function variablesReadBy(code: string[], home: string): string[] {
  const roots = new Set(code.map((path) => packageOf(realPathOf(path), home)));
  const names = [...sourcesUnder([...roots], home)].flatMap((source) => [
    ...BARE_READS.flatMap((read) => [...source.matchAll(read)].map(([, name]) => name)),
    ...[...source.matchAll(DESTRUCTURING)].flatMap(([, fields = ""]) =>
      fields.split(",").map((field) => FIELD_WITHOUT_DEFAULT.exec(field)?.[1]),
    ),
  ]);
  return [...new Set(names)].filter((name) => name !== undefined).sort();
}

function packageOf(path: string, home: string): string {
  if (statOf(path)?.isDirectory()) return path;
  if (isShared(dirname(path), home) || basename(dirname(path)) === "site-packages") return path;
  const nearest = ancestry(dirname(path)).find((folder) => isShared(folder, home) || hasManifest(folder));
  return nearest === undefined || isShared(nearest, home) ? dirname(path) : nearest;
}

/** Breadth first, so that the limits cut off what lies furthest from the server's own files. */
function* sourcesUnder(roots: string[], home: string): Generator<string> {
  const queue = [...roots];
  let bytesLeft = MAX_BYTES;
  for (const [index, path] of queue.entries()) {
    if (index >= MAX_ENTRIES) return;
    const stats = statOf(path);
    if (stats?.isDirectory() && !isShared(path, home)) {
      for (const entry of entriesOf(path)) if (!NOT_THE_SERVER.test(basename(entry))) queue.push(entry);
    } else if (stats?.isFile() && SOURCE_FILE.test(path) && stats.size <= bytesLeft) {
      bytesLeft -= stats.size;
      yield textOf(path);
    }
  }
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
