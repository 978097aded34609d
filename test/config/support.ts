import { readConfig } from "../../src/config/read.js";
import { tempFolder } from "../support/files.js";
import { testHost } from "../support/host.js";

export function read(content: unknown, name = "config") {
  return readConfig(name, testHost({ cwd: tempFolder({ [name]: content }) }));
}

export async function readEntry(entry: unknown) {
  const { entries } = await read({ mcpServers: { files: entry } });
  return entries[0];
}

/** Each entry as `key:line`, with ` off` if it is disabled and ` invalid` if it is that. */
export async function outline(content: unknown, name?: string) {
  const { entries } = await read(content, name);
  return entries.map(
    ({ key, location, disabled, launch }) =>
      `${key}:${location.line}${disabled ? " off" : ""}${launch.kind === "invalid" ? " invalid" : ""}`,
  );
}
