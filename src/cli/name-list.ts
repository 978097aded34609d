import { InvalidArgumentError } from "commander";

/** For a flag that takes `a,b` and may be repeated. */
export function nameList(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").flatMap((name) => name.trim() || []);
  if (names.length === 0) throw new InvalidArgumentError("Give one name, or several with commas between.");
  return [...earlier, ...names];
}
