import { Option } from "commander";
import type { ExportFlags } from "../overlay/export.js";
import type { InitFlags } from "../overlay/init.js";
import type { ServeFlags } from "../overlay/serve.js";
import type { CommandDefinition } from "./context.js";
import { collect, duration, examples } from "./flags.js";
import { nameList } from "./name-list.js";
import { withTarget } from "./target-flags.js";
import { readUses, type UseFlags, withUseSources } from "./use-flags.js";

const TIMEOUT = "the deadline for listing the server's tools (default: 60s)";

export const defineOverlay: CommandDefinition = (program, { host, finish }) => {
  const overlay = program
    .command("overlay")
    .summary("present a server's tools renamed, rewritten or hidden")
    .description("Change what an agent is told about a server's tools, without changing the server.");

  withTarget(overlay.command("serve"), { isOne: true })
    .summary("serve a server's tools through a plan")
    .description("A stdio MCP server that shows another's tools as a plan says, and passes all else through.")
    .option("--cwd <folder>", "for a command, the folder to start it in")
    .option("--url-from <VARIABLE>", "take the server's URL from this variable")
    .option("--header-from <Name=VARIABLE>", "take a header's value from this variable (repeatable)", collect)
    .optionsGroup("Plan:")
    .requiredOption("--plan <file>", "the plan, in YAML or JSON")
    .option("--timeout <duration>", TIMEOUT, duration)
    .addHelpText(
      "after",
      examples(
        "vouch overlay serve --plan plan.yaml -- node server.js",
        "vouch overlay serve --plan plan.yaml https://mcp.example.com/mcp --header-from Authorization=AUTH",
        "vouch overlay serve --plan plan.yaml -- node server.js < /dev/null   # only check the plan",
      ),
    )
    .action(async (words: string[], flags: Omit<ServeFlags, "words">) => {
      const { serveCommand } = await import("../overlay/serve.js");
      finish(await serveCommand({ ...flags, words }, host));
    });

  withUseSources(withTarget(overlay.command("init"), { isOne: true }))
    .summary("start a plan from a server's tools")
    .description("List a server's tools as a plan that is ready to edit. No tool is called.")
    .optionsGroup("Plan:")
    .option("--keep <a,b>", "show only these tools (repeatable; default: all)", nameList)
    .option("--out <file>", "write the plan to this new file (default: print it)")
    .option("--timeout <duration>", TIMEOUT, duration)
    .addHelpText(
      "after",
      examples(
        "vouch overlay init --keep read_file,search --out plan.yaml -- node server.js",
        "vouch overlay init --from-runs .vouch -- node server.js",
      ),
    )
    .action(async (words: string[], flags: Omit<InitFlags, "words"> & UseFlags) => {
      const { initCommand } = await import("../overlay/init.js");
      finish(await initCommand({ ...flags, words, uses: await readUses(flags, host) }, host));
    });

  withTarget(overlay.command("export"), { isOne: true })
    .summary("share a plan as Markdown or JSON")
    .description("Print a plan for others. With a server, also check it and show the old descriptions.")
    .optionsGroup("Plan:")
    .requiredOption("--plan <file>", "the plan, in YAML or JSON")
    .addOption(new Option("--to <format>", "the format").choices(["markdown", "json"]).default("markdown"))
    .option("--out <file>", "write to this file (default: print it)")
    .option("--timeout <duration>", TIMEOUT, duration)
    .addHelpText(
      "after",
      examples(
        "vouch overlay export --plan plan.yaml --to json",
        "vouch overlay export --plan plan.yaml --to markdown -- node server.js",
      ),
    )
    .action(async (words: string[], flags: Omit<ExportFlags, "words">) => {
      const { exportCommand } = await import("../overlay/export.js");
      finish(await exportCommand({ ...flags, words }, host));
    });
};
