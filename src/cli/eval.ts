import { type Command, Option } from "commander";
import type { RunFlags } from "../eval/runner/command.js";
import type { CommandDefinition } from "./context.js";
import { defineEvalReview } from "./eval-review.js";
import {
  collect,
  duration,
  examples,
  formatOption,
  jsonOption,
  numberBetween,
  wholeNumber,
} from "./flags.js";
import { withModels } from "./model-flags.js";
import { withSafety, withTarget } from "./target-flags.js";

export const defineEval: CommandDefinition = (program, context) => {
  const evalCommand = program
    .command("eval")
    .summary("test a server with a model")
    .description(
      "Find out whether an agent picks the right tools, and whether a rewrite helps, by running one.",
    );
  for (const define of [defineRun, defineEvalReview]) define(evalCommand, context);
};

/** They make a `TaskFlags`, with those of the models. */
function withTasks(command: Command): Command {
  const choice = (flags: string, description: string, ...choices: string[]): Option =>
    new Option(flags, description).choices(choices);
  return withSafety(withTarget(command))
    .optionsGroup("Tasks:")
    .requiredOption("--tasks <path>", "a YAML file of tasks, or a folder of them (repeatable)", collect)
    .option("--tag <tag>", "only tasks with this tag (repeatable)", collect)
    .option("--runs <n>", "attempts at each task (default: 1)", wholeNumber(1, 100))
    .addOption(
      choice("--match <mode>", "exact allows no surplus calls (default: tolerant)", "tolerant", "exact"),
    )
    .addOption(
      choice("--judge <when>", "auto judges if --judge-model is given (default: auto)", "auto", "on", "off"),
    )
    .option("--max-turns <n>", "the most replies in one attempt (default: 10)", wholeNumber(1, 200))
    .option("--concurrency <n>", "attempts that run side by side (default: 1)", wholeNumber(1, 32))
    .option("--reset-cmd <command>", "a shell command to run before each attempt, outside the sandbox")
    .option("--timeout <duration>", "the deadline for each tool call (default: 60s)", duration);
}

const defineRun: CommandDefinition = (parent, { host, finish }) => {
  withModels(withTasks(parent.command("run")), "judge")
    .summary("have a model try tasks, and score its calls")
    .description(
      "Run an agent on each task, with real tool calls. A server given here overrides the tasks' own.",
    )
    .optionsGroup("Results:")
    .option("--plan <file>", "show the agent the tools as this overlay plan has them")
    .option("--min-hit-rate <0-1>", "fail below this hit rate", numberBetween(0, 1))
    .addOption(formatOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        "vouch eval run --tasks tasks.yaml --model anthropic:claude-haiku-4-5 --max-cost 1 -- node server.js",
        "vouch eval run --tasks tasks/ --model openai-compatible:qwen3 --base-url http://localhost:11434/v1",
      ),
    )
    .action(async (words: string[], flags: Omit<RunFlags, "words">) => {
      const { runCommand } = await import("../eval/runner/command.js");
      finish(await runCommand({ ...flags, words }, host));
    });
};
