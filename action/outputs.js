// Prints the Action's outputs, given the paths of the JSON report and the SARIF file.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

const [reportFile, sarifFile] = process.argv.slice(2);
const { summary, degraded } = JSON.parse(readFileSync(reportFile, "utf8"));

console.log(`failed-tools=${summary.tools.fail ?? 0}`);
console.log(`scored-servers=${(summary.servers.pass ?? 0) + (summary.servers.fail ?? 0)}`);
console.log(`degraded=${degraded}`);
console.log(`report-file=${resolve(reportFile)}`);
if (existsSync(sarifFile)) console.log(`sarif-file=${resolve(sarifFile)}`);
