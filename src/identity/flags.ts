/** A program's flags. Each list is of spellings with their dashes, separated by spaces. */
export interface FlagLists {
  /** Flags that take the next word as their value. */
  valued?: string;
  /** Flags that take none. */
  switches?: string;
  /** For families of switches, such as `--no-…`. */
  switchPattern?: RegExp;
}

export interface Grammar {
  /** Undefined for a flag that is not known. */
  takesValue(flag: string): boolean | undefined;
}

export interface Flag {
  name: string;
  value: string | null;
}

export interface Parsed {
  flags: Flag[];
  /** The first word that is not a flag, and all after it. */
  rest: string[];
}

export function grammar(...lists: FlagLists[]): Grammar {
  let known: Map<string, boolean> | undefined;
  const entries = (spellings: string | undefined, takesValue: boolean): [string, boolean][] =>
    (spellings ?? "").split(/\s+/).map((flag) => [flag, takesValue]);
  return {
    takesValue(flag) {
      // Built on first use, since a run meets few of the launchers.
      known ??= new Map(
        lists.flatMap((list) => [...entries(list.switches, false), ...entries(list.valued, true)]),
      );
      return known.get(flag) ?? (lists.some((list) => list.switchPattern?.test(flag)) ? false : undefined);
    },
  };
}

/**
 * Reads the flags before the first other word. Null when an unknown flag is followed by a word: that word
 * may be the flag's value, and so a secret, or it may be the server.
 */
export function leadingFlags(args: string[], flags: Grammar): Parsed | null {
  const found: Flag[] = [];
  let index = 0;
  while (isFlag(args[index])) {
    if (args[index] === "--") return { flags: found, rest: args.slice(index + 1) };
    const used = readFlag(args, index, flags, found);
    if (used === null) return null;
    index += used;
  }
  return { flags: found, rest: args.slice(index) };
}

/**
 * For programs that take flags anywhere before `--`. A word after an unknown flag is taken as its value,
 * and `isSure` is false if that happened before the first plain word.
 */
export function mixedFlags(args: string[], flags: Grammar): Parsed & { isSure: boolean } {
  const parsed = { flags: [] as Flag[], rest: [] as string[], isSure: true };
  let index = 0;
  while (index < args.length && args[index] !== "--") {
    if (isFlag(args[index])) {
      const used = readFlag(args, index, flags, parsed.flags);
      if (used === null && parsed.rest.length === 0) parsed.isSure = false;
      index += used ?? 2;
    } else {
      parsed.rest.push(args[index++] ?? "");
    }
  }
  return { ...parsed, rest: [...parsed.rest, ...args.slice(index + 1)] };
}

/** Reads `[flags] <command> [flags] …`. Null unless the command is one of these and every flag could be read. */
export function subcommand(
  args: string[],
  flags: Grammar,
  commands: string[],
): (Parsed & { command: string }) | null {
  const before = leadingFlags(args, flags);
  const [command = "", ...rest] = before?.rest ?? [];
  const after = commands.includes(command) ? leadingFlags(rest, flags) : null;
  return before && after && { command, flags: [...before.flags, ...after.flags], rest: after.rest };
}

export function valuesOf({ flags }: Parsed, ...names: string[]): string[] {
  return flags.flatMap(({ name, value }) => (names.includes(name) && value !== null ? [value] : []));
}

/** The value that counts when a flag is given more than once. */
export function lastValue(parsed: Parsed, ...names: string[]): string | undefined {
  return valuesOf(parsed, ...names).at(-1);
}

export function hasFlag({ flags }: Parsed, ...names: string[]): boolean {
  return flags.some(({ name }) => names.includes(name));
}

/** The flags that `spellings` lists, as words again, each under the name that it maps to. */
export function respell({ flags }: Parsed, spellings: Record<string, string>): string[] {
  return flags.flatMap(({ name, value }) => {
    const spelling = spellings[name];
    if (!spelling) return [];
    return value === null ? [spelling] : [spelling, value];
  });
}

/** A table for `respell` of flags that keep their names. */
export function sameSpelling(flags: string): Record<string, string> {
  return Object.fromEntries(flags.split(/\s+/).map((flag) => [flag, flag]));
}

function isFlag(word: string | undefined): boolean {
  return word !== undefined && word.length > 1 && word.startsWith("-");
}

/** A token may start with a dash, and `-pXYZ` would then read as `-p XYZ`. */
function isSurelyFlag(word: string, flags: Grammar): boolean {
  return (
    word.startsWith("--") || (isFlag(word) && (word.length === 2 || flags.takesValue(word) !== undefined))
  );
}

/** Adds the flags in one word to `found`, and returns how many words they take up, or null if that is unsure. */
function readFlag(args: string[], index: number, flags: Grammar, found: Flag[]): number | null {
  const word = args[index] ?? "";
  const next = args[index + 1];
  const equals = word.indexOf("=");
  const name = equals < 0 ? word : word.slice(0, equals);
  const takesValue = flags.takesValue(name);

  if (takesValue === undefined && !word.startsWith("--")) {
    const used = readCluster(word, next, flags, found);
    if (used !== null) return used;
  }
  // Several arguments typed as one, such as "-y package": what follows is not the launcher's first word.
  if (/\s/.test(name)) return null;
  if (equals >= 0) {
    found.push({ name, value: word.slice(equals + 1) });
    return 1;
  }
  if (takesValue === undefined && next !== undefined && !isSurelyFlag(next, flags)) return null;
  found.push({ name, value: takesValue ? (next ?? "") : null });
  return takesValue ? 2 : 1;
}

/** Short flags run together, as in `-it`, `-ie NAME` and `-p3.12`. Null if one of them is not known. */
function readCluster(word: string, next: string | undefined, flags: Grammar, found: Flag[]): number | null {
  const cluster: Flag[] = [];
  let used = 1;
  for (let position = 1; position < word.length; position++) {
    const name = `-${word[position]}`;
    const takesValue = flags.takesValue(name);
    if (takesValue === undefined || cluster.length > 16) return null;
    const attached = word.slice(position + 1).replace(/^=/, "");
    cluster.push({ name, value: takesValue ? attached || (next ?? "") : null });
    if (!takesValue) continue;
    if (attached === "") used = 2;
    break;
  }
  found.push(...cluster);
  return used;
}
