import type { Outcome } from "../core/exit-code.js";
import type { Host } from "../core/host.js";
import { paintFor } from "../output/colour.js";
import {
  type FormatRequest,
  type Presentation,
  planOutput,
  printOutput,
  refuseToOverwrite,
  writeOutputFiles,
} from "../output/formats.js";
import { printable, printableLines } from "../output/text.js";
import type { CheckOptions } from "./options.js";
import type { CheckReport } from "./report.js";
import { resultsOf } from "./results.js";
import { runCheck } from "./run.js";
import { textReport } from "./text-report.js";
import { warningLines } from "./text-warnings.js";
import { outcomeOf, withErrors } from "./verdict.js";

export interface CheckFlags extends CheckOptions {
  format?: FormatRequest[];
  json?: boolean;
  verbose?: boolean;
}

export async function checkCommand(flags: CheckFlags, host: Host): Promise<Outcome> {
  const { format, json, verbose = false, ...options } = flags;
  const plan = planOutput({ format, json }, host.cwd);
  const present = (report: CheckReport): Presentation => ({
    text: (paint) => textReport(report, { paint, verbose }),
    json: () => report,
    results: () => resultsOf(report),
  });

  const checked = await runCheck(options, host);
  const inputs = [
    checked.servers.map(({ location }) => location.path),
    options.config,
    options.scores,
    options.policy,
  ];
  refuseToOverwrite(plan, inputs.flat(), host.cwd);
  // Files come first, so that the printed report can tell of one that could not be written.
  const report = withErrors(checked, await writeOutputFiles(plan, present(checked), host));
  await printOutput(plan, present(report), host);

  const paint = paintFor(host.stderr, host.env);
  for (const line of warningLines(report))
    host.stderr.write(`${paint("yellow", "warning:")} ${printable(line)}\n`);
  if (report.error) host.stderr.write(`${paint("red", "error:")} ${printableLines(report.error.message)}\n`);
  return outcomeOf(report);
}
