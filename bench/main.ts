import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import type { Figure, Suite } from "./harness.js";

const folder = new URL("suites/", import.meta.url);
const available = readdirSync(folder).map((file) => file.replace(/\.ts$/, ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : available;
const unknown = chosen.find((name) => !available.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". The suites are: ${available.join(", ")}.`);

function holds({ value, target }: Figure): boolean {
  return "atMost" in target ? value <= target.atMost : value >= target.atLeast;
}

function row(figure: Figure): string {
  const { name, value, unit, target, detail } = figure;
  const bound = "atMost" in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
  const measured = `${Number(value.toPrecision(3))}${unit}${detail ? ` (${detail})` : ""}`;
  return `| ${name} | ${measured} | ${bound}${unit} | ${holds(figure) ? "yes" : "**no**"} |`;
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log("| Work | Measured | Target | Holds |\n|---|---|---|---|");
for (const name of chosen) {
  const { suite }: { suite: Suite } = await import(new URL(`${name}.ts`, folder).href);
  for (const figure of await suite()) {
    console.log(row(figure));
    if (!holds(figure)) process.exitCode = 1;
  }
}
