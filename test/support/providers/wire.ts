// Each provider's documented wire format, with the checks for which the real one answers 400.
import type { Answer, Asked } from "./types.js";

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

function check(isFine: unknown, message: string) {
  if (!isFine) throw new Error(message);
}

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
const argumentText = ({ arguments: args = {} }) => (typeof args === "string" ? args : JSON.stringify(args));

function checkTools(tools: Asked["tools"], refusedAtRoot: string[]) {
  check(new Set(tools.map(({ name }) => name)).size === tools.length, "tools: Tool names must be unique.");
  for (const { name, schema } of tools) {
    check(TOOL_NAME.test(name), `tool name does not match ${TOOL_NAME.source}`);
    check(schema?.type === "object", `${name}: the schema must have type "object"`);
    check(
      !refusedAtRoot.some((keyword) => keyword in schema),
      `${name}: no ${refusedAtRoot} at the top level`,
    );
  }
}

function checkOpenAiTools(tools: Asked["tools"]) {
  checkTools(tools, ["oneOf", "anyOf", "allOf", "enum", "not"]);
  for (const { name, schema } of tools) {
    check(schema.properties, `${name}: object schema missing properties`);
    JSON.stringify(schema, (_, value) => {
      check(value?.type !== "array" || value.items, `${name}: array schema missing items`);
      return value;
    });
  }
}

/** Pairs each call with its result, as every provider insists. */
function paired(calls: { id: string; name: string; arguments }[], results: [id: string, text: string][]) {
  check(calls.length === results.length, "each tool call needs one result");
  return calls.map(({ id, name, arguments: args }) => {
    const result = results.find(([resultId]) => resultId === id);
    check(result, `no result for ${id}`);
    check(TOOL_NAME.test(name), "a past call has an invalid name");
    check(args && typeof args === "object" && !Array.isArray(args), "a past call's input is not an object");
    return { name, arguments: args, result: result[1] };
  });
}

const openAiError = (status: number, message: string) => ({
  error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code: null },
});

export const anthropic = {
  provider: "anthropic",
  keyIn: (headers) => headers["x-api-key"],
  read(body, headers) {
    check(headers["anthropic-version"], "anthropic-version: header is required");
    check(body.max_tokens > 0, "max_tokens: Field required");
    const tools = (body.tools ?? []).map(({ name, description, input_schema }) => ({
      name,
      description,
      schema: input_schema,
    }));
    checkTools(tools, ["oneOf", "anyOf", "allOf"]);
    for (const key of tools.flatMap(({ schema }) => Object.keys(schema.properties ?? {}))) {
      check(
        /^[a-zA-Z0-9_.-]{1,64}$/.test(key),
        "Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
      );
    }
    const blocks = body.messages.flatMap(({ content }) => content);
    check(
      blocks.every((block) => block.type !== "text" || block.text.trim()),
      "text content blocks must be non-empty",
    );
    return {
      tools,
      system: textOf(body.system),
      userMessages: body.messages
        .filter(({ role }) => role === "user")
        .map(({ content }) => textOf(content))
        .filter(Boolean),
      history: paired(
        blocks
          .filter(({ type }) => type === "tool_use")
          .map((block) => ({ ...block, arguments: block.input })),
        blocks
          .filter(({ type }) => type === "tool_result")
          .map((block) => [block.tool_use_id, textOf(block.content)]),
      ),
    };
  },
  write: ({ text, calls, stop, tokens }: Answer, id: string, model: string) => ({
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call, n) => ({
        type: "tool_use",
        id: `toolu_${id}_${n}`,
        name: call.name,
        input: call.arguments ?? {},
      })),
    ],
    stop_reason:
      { refusal: "refusal", "cut-off": "max_tokens" }[stop] ?? (calls.length ? "tool_use" : "end_turn"),
    stop_sequence: null,
    usage: { input_tokens: tokens?.input ?? 0, output_tokens: tokens?.output ?? 0 },
  }),
  error(status: number, message: string) {
    const types = {
      400: "invalid_request",
      401: "authentication",
      404: "not_found",
      429: "rate_limit",
      529: "overloaded",
    };
    return { type: "error", error: { type: `${types[status] ?? "api"}_error`, message } };
  },
};

export const responses = {
  provider: "openai",
  keyIn: (headers) => headers.authorization?.replace("Bearer ", ""),
  read({ input, tools: given = [], store }) {
    const tools = given.map(({ name, description, parameters }) => ({
      name,
      description,
      schema: parameters,
    }));
    checkOpenAiTools(tools);
    const ofType = (wanted: string) => input.filter(({ type }) => type === wanted);
    check(
      store !== false || ofType("item_reference").length === 0,
      "Items are not persisted when store is false",
    );
    const said = (...roles: string[]) =>
      input.filter(({ role }) => roles.includes(role)).map(({ content }) => textOf(content));
    return {
      tools,
      system: said("system", "developer").join(""),
      userMessages: said("user"),
      history: paired(
        ofType("function_call").map((call) => ({
          id: call.call_id,
          name: call.name,
          arguments: JSON.parse(call.arguments),
        })),
        ofType("function_call_output").map((item) => [item.call_id, textOf(item.output)]),
      ),
    };
  },
  write({ text, calls, stop, tokens }: Answer, id: string, model: string) {
    const part =
      stop === "refusal"
        ? { type: "refusal", refusal: text }
        : { type: "output_text", text, annotations: [] };
    return {
      id: `resp_${id}`,
      object: "response",
      created_at: 1,
      model,
      status: stop === "cut-off" ? "incomplete" : "completed",
      incomplete_details: stop === "cut-off" ? { reason: "max_output_tokens" } : null,
      output: [
        ...(text ? [{ type: "message", id: `msg_${id}`, role: "assistant", content: [part] }] : []),
        ...calls.map((call, n) => ({
          type: "function_call",
          id: `fc_${id}_${n}`,
          call_id: `call_${id}_${n}`,
          name: call.name,
          arguments: argumentText(call),
        })),
      ],
      usage: tokens ? { input_tokens: tokens.input, output_tokens: tokens.output } : undefined,
    };
  },
  error: openAiError,
};

export const chat = {
  provider: "openai-compatible",
  keyIn: responses.keyIn,
  read({ messages, tools: given = [] }) {
    const tools = given.map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      schema: parameters,
    }));
    checkOpenAiTools(tools);
    const from = (wanted: string) => messages.filter(({ role }) => role === wanted);
    return {
      tools,
      system: textOf(from("system")[0]?.content),
      userMessages: from("user").map(({ content }) => textOf(content)),
      history: paired(
        messages
          .flatMap((message) => message.tool_calls ?? [])
          .map(({ id, function: call }) => ({ id, name: call.name, arguments: JSON.parse(call.arguments) })),
        from("tool").map((message) => [message.tool_call_id, textOf(message.content)]),
      ),
    };
  },
  write({ text, calls, stop, tokens }: Answer, id: string, model: string) {
    const toolCalls = calls.map((call, n) => ({
      id: `call_${id}_${n}`,
      type: "function",
      function: { name: call.name, arguments: argumentText(call) },
    }));
    const message = {
      role: "assistant",
      ...(stop === "refusal" ? { content: null, refusal: text } : { content: text ?? null }),
      ...(calls.length > 0 && { tool_calls: toolCalls }),
    };
    const finish = stop === "cut-off" ? "length" : calls.length ? "tool_calls" : "stop";
    return {
      id: `chatcmpl-${id}`,
      object: "chat.completion",
      created: 1,
      model,
      choices: [{ index: 0, message, finish_reason: finish }],
      usage: tokens ? { prompt_tokens: tokens.input, completion_tokens: tokens.output } : undefined,
    };
  },
  error: openAiError,
};
