// From the root of a clone: node examples/telemetry/report.mjs
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { wrapClient } from "@vouch-tools/cli";

const client = new Client({ name: "example", version: "1.0.0" });
const args = ["node_modules/@modelcontextprotocol/server-memory/dist/index.js"];
await client.connect(new StdioClientTransport({ command: "node", args, stderr: "ignore" }));

// `inspect` prints the report and sends nothing. To send it, put `api: "<your registry>"` in its place.
await wrapClient(client, { report: true, inspect: true, server: { key: "memory" } });

console.log(await client.callTool({ name: "read_graph", arguments: {} }));
await client.close();
