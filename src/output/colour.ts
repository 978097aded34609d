import { styleText } from "node:util";
import type { Environment, OutputStream } from "../core/host.js";

export type Colour = "red" | "green" | "yellow" | "cyan" | "dim" | "bold";
export type Paint = (colour: Colour, text: string) => string;

export const noColour: Paint = (_, text) => text;

export function isTerminal(stream: OutputStream, env: Environment): boolean {
  return stream.isTTY === true && env.TERM !== "dumb";
}

export function paintFor(stream: OutputStream, env: Environment): Paint {
  if (!isTerminal(stream, env) || env.NO_COLOR) return noColour;
  return (colour, text) => styleText(colour, text, { validateStream: false });
}
