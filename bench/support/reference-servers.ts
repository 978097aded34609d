import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../src/core/package-files.js";

/** The four reference servers, as the devDependencies install them. */
export const REFERENCE_SERVERS = Object.fromEntries(
  ["filesystem", "memory", "everything", "sequential-thinking"].map((name) => {
    const script = packageFile(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
    return [name, { command: process.execPath, args: name === "filesystem" ? [script, "."] : [script] }];
  }),
);

export function writeReferenceConfig(folder: string): void {
  writeFileSync(join(folder, ".mcp.json"), JSON.stringify({ mcpServers: REFERENCE_SERVERS }));
}
