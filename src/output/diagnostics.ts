import type { Host } from "../core/host.js";
import { paintFor } from "./colour.js";
import { printable, printableLines } from "./text.js";

type Terminal = Pick<Host, "stderr" | "env">;

export function printWarning({ stderr, env }: Terminal, message: string): void {
  stderr.write(`${paintFor(stderr, env)("yellow", "warning:")} ${printable(message)}\n`);
}

/** An error may have more lines, such as the end of a server's log. */
export function printError({ stderr, env }: Terminal, message: string): void {
  stderr.write(`${paintFor(stderr, env)("red", "error:")} ${printableLines(message)}\n`);
}
