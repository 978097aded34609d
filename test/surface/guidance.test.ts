import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_FILES } from "../../src/surface/guidance/find.js";
import { listGuidance } from "../../src/surface/guidance/guidance.js";
import { ordersIn } from "../../src/surface/guidance/orders.js";
import { tempFolder } from "../support/files.js";
import { run, SERVER, surfaceOf, tool } from "./support.js";

const NAMES = new Set(["open_cart", "add_item", "pay"]);
const orders = (text: string) => ordersIn(text, NAMES).map(({ tools }) => tools.join(" "));

test.each([
  ["Call `open_cart` before `add_item`.", "open_cart add_item"],
  ["Before calling add_item, you must call\nopen_cart.", "open_cart add_item"],
  ["Use `pay` only after `add_item`.", "add_item pay"],
  ["After `add_item`, call `pay`.", "add_item pay"],
  ["Run open_cart first. Then add_item, and finally `pay`.", "open_cart add_item pay"],
  ["Workflow: `open_cart` → `add_item` → `pay`", "open_cart add_item pay"],
  ["## Workflow\n\n1. `open_cart`\n2. Think.\n3. `mcp__shop__pay`", "open_cart pay"],
  ["1. Call `open_cart`.\n   1. Or ask.\n\n2. Then call `add_item`.", "open_cart add_item"],
  ["### Step 1: Open\n\nCall `open_cart`.\n\n### Step 2: Pay\n\nCall `pay`.", "open_cart pay"],
])("%j prescribes an order", (text, order) => {
  expect(orders(text)).toEqual([order]);
});

test.each([
  "## Tools\n\n1. `open_cart` - Opens a cart\n2. `add_item` - Adds the first item, then sums up",
  "## Tips\n\n1. Use `open_cart` for carts.\n2. Use `pay` for bills.",
  "## Workflows\n\n### 1. Buying\n\nUse `open_cart`.\n\n### 2. Billing\n\nUse `pay`.",
  "## Workflow\n\n1. Use any tool, such as `pay`.\n2. Call `open_cart`.",
  "The tools are `open_cart`, `add_item` and `pay`.",
  "Never call `pay` before `add_item`.",
  "Use `open_cart` before noon, as with `add_item`.",
  "Call open_cart before you pay.",
  "- `open_cart` → `add_item`",
  "```\nCall open_cart before add_item.\n```",
  "Call `open_cart` before `other_tool`.",
])("%j prescribes none", (text) => {
  expect(orders(text)).toEqual([]);
});

test("inspect --repo lists guidance, its orders, and what of it is served", async () => {
  const guide = "This shop sells tea. Prices are in pence, and include tax.";
  const cwd = tempFolder({
    "s.json": {
      tools: [
        tool("open_cart"),
        tool("add_item", { description: "Adds an item. Call open_cart first." }),
        tool("pay"),
      ],
      instructions: `Welcome.\n${guide}`,
      resources: [{ uri: "skill://buy/SKILL.md" }, { uri: "docs://readme" }],
      prompts: [{ name: "refund" }],
    },
    "repo/README.md": "# Shop",
    "repo/AGENTS.md": "# Rules\n\nCall `open_cart` before `add_item`.\n\nCall `add_item` before `pay`.",
    "repo/docs/instructions.md": guide.replace(". ", ".\r\n"),
    "repo/docs/README.md": "# Docs",
    "repo/docs/notes.md": "# No guidance",
    "repo/skills/buy/SKILL.md": "# Buy",
    "repo/skills/buy/references/tax.md": "# Tax",
    "repo/skills/returns/SKILL.md": "---\nname: refund\n---\n",
    "repo/skills/sell/SKILL.md": "# Sell",
    "repo/node_modules/x/README.md": "# Another's",
  });
  const args = ["--repo", "repo", "--", process.execPath, SERVER, "s.json"];
  expect((await run(cwd, ["inspect", "--json", ...args])).json().guidance.files).toMatchObject([
    {
      path: "AGENTS.md",
      kind: "agent-guide",
      served: [],
      orders: [
        { line: 3, served: true },
        { line: 5, served: false },
      ],
    },
    { path: "README.md", kind: "readme", served: [{ as: "resource" }] },
    { path: "docs/README.md", served: [] },
    { path: "docs/instructions.md", served: [{ as: "instructions" }] },
    { path: "skills/buy/SKILL.md", kind: "skill", served: [{ as: "resource" }] },
    { path: "skills/returns/SKILL.md", served: [{ as: "prompt", name: "refund" }] },
    { path: "skills/sell/SKILL.md", served: [] },
    { path: "skills/buy/references/tax.md", kind: "skill-reference", served: [] },
  ]);
  expect((await run(cwd, ["inspect", ...args])).stdout).toMatch(
    /add_item → pay {2}not found in what the server sends\n +AGENTS\.md:5: Call/,
  );
  expect((await run(cwd, ["inspect", "--repo", "repo", "--json"])).json().guidance.files[0]).toMatchObject({
    served: null,
    orders: [],
  });
  expect(await run(cwd, ["inspect", "--repo", "nowhere"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Cannot read nowhere"),
  });
});

test("no link out of the repository is followed, and a file that cannot be read is named", async () => {
  const outside = tempFolder({ "README.md": "Call open_cart before add_item." });
  const cwd = tempFolder({ "AGENTS.md": "# Rules", "GEMINI.md": "x".repeat(600_000) });
  symlinkSync(join(outside, "README.md"), join(cwd, "README.md"));
  symlinkSync(outside, join(cwd, "docs"));
  symlinkSync(".", join(cwd, "loop"));
  symlinkSync("AGENTS.md", join(cwd, "CLAUDE.md"));
  expect(
    await listGuidance(".", { cwd, surfaces: [surfaceOf([tool("open_cart"), tool("add_item")])] }),
  ).toMatchObject({
    files: [{ path: "AGENTS.md" }, { path: "CLAUDE.md" }],
    skipped: [
      { path: "GEMINI.md", reason: expect.stringContaining("over the limit") },
      { path: "README.md", reason: "it links out of the repository" },
    ],
    complete: true,
  });
});

test("a search that reaches its limit keeps the shallowest files, and says so", async () => {
  const many = Array.from({ length: MAX_FILES + 5 }, (_, index) => [`a/p${index}/README.md`, "# Package"]);
  const { files, complete } = await listGuidance(".", {
    cwd: tempFolder({ ...Object.fromEntries(many), "z/AGENTS.md": "# Rules" }),
  });
  expect([files.length, files[0]?.path, complete]).toEqual([MAX_FILES, "z/AGENTS.md", false]);
});
