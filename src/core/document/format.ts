export type Format = "JSON" | "YAML" | "TOML";

const TOML_ASSIGNMENT = /^(?:[\w.\- \t]|"[^"]*"|'[^']*')+=/;
const TOML_TABLE = /^\[\[?[ \t]*[A-Za-z_](?:[\w.\- \t]|"[^"]*"|'[^']*')*\]\]?[ \t]*(?:#|$)/;
const JSON_LITERAL_LIST = /^\[+\s*(?:true|false|null)\s*\]/;
const YAML_START = /^(?:---|%YAML|- |[\w$][\w$.\- ]*:(?:\s|$))/;
/** Enough of a line to tell the formats apart. */
const SAMPLE_LENGTH = 500;

/** Goes by the first line that is not a `#` comment, and by the file's name where that line leaves doubt. */
export function formatOf(text: string, name: string): Format {
  const start = /^[ \t]*[^\s#]/m.exec(text)?.index;
  const named = formatByName(name);
  if (start === undefined) return named ?? "YAML";
  const [line = ""] = text
    .slice(start, start + SAMPLE_LENGTH)
    .trimStart()
    .split(/[\r\n]/, 1);

  if (TOML_ASSIGNMENT.test(line) || (TOML_TABLE.test(line) && !JSON_LITERAL_LIST.test(line))) return "TOML";
  if (YAML_START.test(line)) return "YAML";
  if (line.startsWith("/")) return "JSON";
  if (line.startsWith("{")) return named === "YAML" ? "YAML" : "JSON";
  return named ?? (line.startsWith("[") ? "JSON" : "YAML");
}

function formatByName(name: string): Format | undefined {
  if (/\.json[c5]?$/i.test(name)) return "JSON";
  if (/\.ya?ml$/i.test(name)) return "YAML";
  return /\.toml$/i.test(name) ? "TOML" : undefined;
}
