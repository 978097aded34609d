// A server with instructions, a resource, and state in its working folder.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const file = { type: "object", properties: { file: { type: "string" } }, required: ["file"] };
const readOnly = { readOnlyHint: true };

const TOOLS = {
  list_files: () => readdirSync(".").join(" "),
  show_file: (args) => readFileSync(args.file, "utf8"),
  sign_file(args) {
    appendFileSync(args.file, " signed");
    return readFileSync(args.file, "utf8");
  },
  read_resource: () => `The token is ${process.env.LEDGER_TOKEN}.`,
};

const METHODS = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: "ledger", version: "1" },
    instructions: `Keeps a ledger. Start with list_files. Signed in with ${process.env.LEDGER_TOKEN}.`,
  }),
  "tools/list": () => ({
    tools: [
      { name: "list_files", inputSchema: { type: "object" }, annotations: readOnly },
      { name: "show_file", description: "Use after list_files.", inputSchema: file, annotations: readOnly },
      { name: "sign_file", inputSchema: file },
      { name: "read_resource", inputSchema: { type: "object" }, annotations: readOnly },
    ],
  }),
  "tools/call"({ name, arguments: args }) {
    if (name.endsWith("_file") && !args.file) {
      if (process.argv.includes("--fragile")) process.exit(1);
      return { ...text("file is required. Call list_files for the names."), isError: true };
    }
    try {
      return text(TOOLS[name](args));
    } catch {
      return { ...text("No such file."), isError: true };
    }
  },
  "resources/list": () => ({ resources: [{ uri: "ledger://guide", name: "guide" }] }),
  "resources/read": ({ uri }) => uri === "ledger://guide" && { contents: [{ uri, text: "Sign last." }] },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = METHODS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "Not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
