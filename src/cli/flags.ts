import { InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../core/duration.js";
import { FORMATS, type FormatRequest } from "../output/formats.js";

/** For a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function numberBetween(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
  };
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** Parses to milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined)
    throw new InvalidArgumentError("Give a duration with its unit, such as 500ms or 30s.");
  return ms;
}

export function jsonOption(): Option {
  return new Option("--json", "print one JSON document");
}

/** The repeatable `--format`. `planOutput` takes its value, together with that of `--json`. */
export function formatOption(): Option {
  const description = `print ${FORMATS.join(", ")}; with =<file>, write it there (repeatable)`;
  return new Option("--format <format[=file]>", description).argParser(addFormat);
}

function addFormat(text: string, earlier: FormatRequest[] = []): FormatRequest[] {
  const [, name, file] = /^([^=]*)(?:=(.+))?$/.exec(text) ?? [];
  const format = FORMATS.find((known) => known === name);
  if (format) return [...earlier, { format, file }];
  throw new InvalidArgumentError(`Give one of ${FORMATS.join(", ")}, alone or as in sarif=out.sarif.`);
}

/** The examples at the end of a command's help. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
