// A lending library whose tools all work, but whose names and descriptions say too little to choose between them.
// It has no dependencies, and keeps its data in memory.

const books = [
  { id: "B1", title: "Frankenstein", author: "Mary Shelley", shelf: "F2" },
  { id: "B2", title: "Middlemarch", author: "George Eliot", shelf: "M1" },
  { id: "B3", title: "Persuasion", author: "Jane Austen", shelf: "P4" },
  { id: "B4", title: "Emma", author: "Jane Austen", shelf: "E3" },
];
const members = [
  { id: "M1", name: "Hill School", branch: "North" },
  { id: "M2", name: "River Reading Club", branch: "South" },
  { id: "M3", name: "Harbour College", branch: "North" },
];
let loans = [
  { book: "B1", member: "M1", daysLate: 12 },
  { book: "B2", member: "M2", daysLate: 0 },
];

function find(records, id) {
  const record = records.find((each) => each.id === id);
  if (!record) throw new Error("Not found.");
  return record;
}

const has = (text, part) => text.toLowerCase().includes(part.toLowerCase());

const tools = {
  get: { description: "Gets a record.", takes: ["id"], run: ({ id }) => find(books, id) },
  get_item: { description: "Gets an item.", takes: ["id"], run: ({ id }) => find(books, id) },
  query: {
    description: "Runs a search.",
    takes: ["q"],
    run: ({ q }) => books.filter(({ title, author }) => has(`${title} ${author}`, q)),
  },
  query_v2: {
    description: "Runs a search (new).",
    takes: ["q"],
    run: ({ q }) => members.filter(({ name }) => has(name, q)),
  },
  lookup: {
    description: "Looks up data.",
    takes: ["id"],
    run: ({ id }) => loans.filter(({ member }) => member === find(members, id).id),
  },
  report: {
    description: "Lists overdue loans.",
    takes: [],
    run: () => loans.filter(({ daysLate }) => daysLate > 0),
  },
  proc: {
    description: "Processes an item.",
    takes: ["item", "who"],
    writes: true,
    run({ item, who }) {
      if (loans.some(({ book }) => book === item)) throw new Error("Invalid state.");
      loans.push({ book: find(books, item).id, member: find(members, who).id, daysLate: 0 });
      return { lent: item, to: who };
    },
  },
  proc_2: {
    description: "Processes an item back.",
    takes: ["item"],
    writes: true,
    run({ item }) {
      if (!loans.some(({ book }) => book === item)) throw new Error("Invalid state.");
      loans = loans.filter(({ book }) => book !== item);
      return { returned: item };
    },
  },
  util: { description: "Library helper for any book or member.", takes: [], run: () => ({ ok: true }) },
};

const definitions = Object.entries(tools).map(([name, { description, takes, writes }]) => ({
  name,
  description,
  inputSchema: {
    type: "object",
    properties: Object.fromEntries(takes.map((parameter) => [parameter, { type: "string" }])),
    required: takes,
  },
  annotations: { readOnlyHint: !writes },
}));

function call(tool, args) {
  try {
    if (tool.takes.some((parameter) => typeof args[parameter] !== "string")) throw new Error("Bad input.");
    return { content: [{ type: "text", text: JSON.stringify(tool.run(args)) }] };
  } catch (error) {
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

function answer(method, params) {
  if (method === "initialize") {
    const serverInfo = { name: "library", version: "1.0.0" };
    return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } };
  }
  if (method === "ping") return { result: {} };
  if (method === "tools/list") return { result: { tools: definitions } };
  if (method !== "tools/call") return { error: { code: -32601, message: "Method not found" } };
  if (!Object.hasOwn(tools, params.name)) return { error: { code: -32602, message: "Unknown tool" } };
  return { result: call(tools[params.name], params.arguments ?? {}) };
}

// Only a line feed ends a message. On Node 24, readline would also split one at U+2028.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop();
  for (const { id, method, params } of lines.map((line) => JSON.parse(line))) {
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer(method, params) }));
  }
}
