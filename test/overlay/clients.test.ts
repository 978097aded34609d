import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { connect, MODERN, overlayArgs, referenceServer } from "./support.js";

const EVERYTHING = referenceServer("everything");
const INFO = { name: "test", version: "1.0.0" };
const capabilities = { roots: { listChanged: true }, sampling: {}, elicitation: {} };
const roots = () => ({ roots: [{ uri: "file:///project", name: "the project" }] });
const sample = () =>
  ({ model: "none", role: "assistant", content: { type: "text", text: "sampled text" } }) as const;
const elicit = () => ({ action: "accept", content: { name: "elicited name" } }) as const;

const SDKS = {
  async 1(args: string[]) {
    const client = new Client1(INFO, { capabilities });
    client.setRequestHandler(ListRootsRequestSchema, roots);
    client.setRequestHandler(CreateMessageRequestSchema, sample);
    client.setRequestHandler(ElicitRequestSchema, elicit);
    await client.connect(new Transport1({ command: process.execPath, args, stderr: "ignore" }));
    return { client, call: (params, options?) => client.callTool(params, undefined, options) };
  },
  async 2(args: string[]) {
    const client = new Client2(INFO, { capabilities });
    client.setRequestHandler("roots/list", roots);
    client.setRequestHandler("sampling/createMessage", sample);
    client.setRequestHandler("elicitation/create", elicit);
    await client.connect(new Transport2({ command: process.execPath, args, stderr: "ignore" }));
    return { client, call: (params, options?) => client.callTool(params, options) };
  },
};

async function tour({ client, call }) {
  onTestFinished(() => client.close());
  const failure = (error) => ({ code: error.code, message: error.message });
  const use = (name: string, args = {}, options?) => call({ name, arguments: args }, options).catch(failure);
  const { resources } = await client.listResources();
  const progress = [];
  const onprogress = (step) => progress.push(step);
  return {
    server: [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()],
    tools: await client.listTools(),
    resources: [
      resources,
      await client.readResource({ uri: resources[0].uri }),
      await client.listResourceTemplates(),
    ],
    prompts: [await client.listPrompts(), await client.getPrompt({ name: "simple-prompt" })],
    completion: await client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    }),
    results: [
      await use("echo", { message: "héllo \u2028 😀" }),
      await use("get-tiny-image"),
      await use("get-structured-content", { location: "Chicago" }),
      await use("get-roots-list"),
      await use("trigger-sampling-request", { prompt: "hi" }),
      await use("trigger-elicitation-request"),
      await use("trigger-long-running-operation", { duration: 0.6, steps: 2 }, { onprogress }),
    ],
    // The last step races with the result, with or without an overlay.
    progress: progress[0],
    errors: [
      await use("get-sum", { a: "one" }),
      await use("no-such-tool"),
      await client.getPrompt({ name: "no-such-prompt" }).catch(failure),
    ],
  };
}

test.each([1, 2])(
  "version %i of the SDK gets the same through an empty plan as directly",
  async (version) => {
    const [direct, through] = await Promise.all(
      [[EVERYTHING], overlayArgs({}, "--", process.execPath, EVERYTHING)].map((args) =>
        SDKS[version](args).then(tour),
      ),
    );
    expect(through).toEqual(direct);
    expect(through.progress).toMatchObject({ progress: 1, total: 2 });
    for (const text of ["the project", "sampled text", "elicited name"]) {
      expect(JSON.stringify(through.results)).toContain(text);
    }
  },
);

test("a plan may name a tool that only a capable client is offered", async () => {
  const plan = { overrides: [{ original_name: "trigger-sampling-request", new_name: "ask" }] };
  const { client, call } = await SDKS[1](overlayArgs(plan, "--", process.execPath, EVERYTHING));
  onTestFinished(() => client.close());
  expect(JSON.stringify(await call({ name: "ask", arguments: { prompt: "hi" } }))).toContain("sampled text");
});

test("a client and a server with no handshake talk through a plan", async () => {
  const plan = {
    overrides: [
      { original_name: "locate", new_name: "where" },
      { original_name: "secret", hidden: true },
    ],
  };
  const client = await connect(
    { command: process.execPath, args: overlayArgs(plan, "--", process.execPath, MODERN) },
    { versionNegotiation: { mode: "auto" } },
  );
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  await expect(client.callTool({ name: "secret" })).rejects.toThrow("Unknown tool: secret");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["where", "wait"]);
  expect((await client.callTool({ name: "where", arguments: { region: "north" } })).content).toEqual([
    { type: "text", text: "north" },
  ]);
});
