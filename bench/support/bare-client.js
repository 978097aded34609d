// The least that a client on the official SDK does to list tools: start, shake hands, list, stop.
// Usage: node bare-client.js <config> [key…]. It prints each server's number of tools.
// It is plain JavaScript, so that no loader's start-up time flatters what is compared with it.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [config, ...keys] = process.argv.slice(2);
const { mcpServers } = JSON.parse(readFileSync(config, "utf8"));

await Promise.all(
  (keys.length > 0 ? keys : Object.keys(mcpServers)).map(async (key) => {
    const client = new Client({ name: "bare", version: "1.0.0" });
    await client.connect(new StdioClientTransport({ ...mcpServers[key], stderr: "ignore" }));
    const { tools } = await client.listTools();
    await client.close();
    console.log(`${key}: ${tools.length}`);
  }),
);
