// A stdio server that lists what a JSON file says, read on each start: { pages or tools, instructions, prompts,
// resources, failsToList, exits }. {{NAME}} in it stands for that variable, and {{1}} for the next argument.
// It writes each message that it gets to the file named by `log`.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [file, ...args] = process.argv.slice(2);
const text = readFileSync(file, "utf8").replace(
  /\{\{(\w+)\}\}/g,
  (_, name) => args[name - 1] ?? process.env[name],
);
const {
  tools = [],
  pages = [tools],
  instructions,
  prompts,
  resources,
  failsToList,
  exits,
  log,
} = JSON.parse(text);
if (exits) {
  console.error(exits);
  process.exit(1);
}

const handlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, prompts: prompts && {}, resources: resources && {} },
    serverInfo: { name: "fixture", version: "1.0.0" },
    instructions,
  }),
  "tools/list": ({ cursor = 0 }) => ({
    tools: pages[cursor],
    nextCursor: pages[Number(cursor) + 1] && String(Number(cursor) + 1),
  }),
  "prompts/list": () => ({ prompts }),
  "resources/list": () => ({ resources }),
};

for await (const line of createInterface({ input: process.stdin })) {
  if (log) appendFileSync(log, `${line}\n`);
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined) continue;
  let reply = { error: { code: -32601, message: "Method not found" } };
  if (method === failsToList) reply = { error: { code: -32603, message: "The store is down" } };
  else if (handlers[method]) reply = { result: handlers[method](params) };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
