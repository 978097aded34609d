import { tokenize } from "../../config/shell-words.js";
import { grammar, hasFlag, lastValue, leadingFlags } from "../flags.js";
import { type Launcher, LOCAL, UNKNOWN } from "../launcher.js";
import { resolveScript, tokensOfArguments } from "../script.js";

const SHELL = grammar({
  valued: "-o -O --rcfile --init-file",
  switches: "--login --norc --noprofile --posix --interactive --no-rcs --no-config --command",
  switchPattern: /^-[a-z]$/,
});

export const shell: Launcher = {
  programs: ["sh", "bash", "zsh", "dash", "ash", "ksh", "fish"],
  resolve(args, context) {
    const parsed = leadingFlags(args, SHELL);
    if (!parsed) return UNKNOWN;
    if (!hasFlag(parsed, "-c", "--command")) return null;
    const [script = "", ...positionals] = parsed.rest;
    return resolveScript(tokenize(script, "posix"), context, positionals);
  },
};

export const cmd: Launcher = {
  programs: ["cmd"],
  resolve(args, context) {
    const start = args.findIndex((arg) => !/^\/(?:[adqsu]|[eftv]:\w+)$/i.test(arg));
    const [, attached] = /^\/{1,2}[ck](?:\s+|$)(.*)$/is.exec(args[start] ?? "") ?? [];
    if (attached === undefined) return UNKNOWN;
    const line = [...(attached ? [attached] : []), ...args.slice(start + 1)];
    return resolveScript(tokensOfArguments(line, "cmd"), context);
  },
};

/** PowerShell takes a parameter in any case and by any unambiguous start, so these are the names in full. */
const POWERSHELL_SWITCHES = ["nologo", "noprofile", "noninteractive", "noexit", "login", "sta", "mta"];
const POWERSHELL_VALUED = [
  "executionpolicy",
  "ep",
  "windowstyle",
  "workingdirectory",
  "wd",
  "inputformat",
  "outputformat",
  "version",
];

export const powerShell: Launcher = {
  programs: ["powershell", "pwsh"],
  resolve(args, context) {
    let index = 0;
    let cwd: string | undefined;
    while (/^[-/]\w+$/.test(args[index] ?? "")) {
      const name = (args[index++] ?? "").slice(1).toLowerCase();
      const isOneOf = (...names: string[]): boolean => names.some((full) => full.startsWith(name));
      if (isOneOf("command")) break;
      if (isOneOf("file")) return LOCAL;
      if (isOneOf(...POWERSHELL_SWITCHES)) continue;
      if (isOneOf("encodedcommand") || !isOneOf(...POWERSHELL_VALUED)) return UNKNOWN;
      if (name === "wd" || name.startsWith("wo")) cwd = args[index];
      index++;
    }
    const tokens = tokenize(args.slice(index).join(" "), "powershell");
    return resolveScript(tokens, context.within({ cwd }));
  },
};

const WSL = grammar({
  valued: "--distribution -d --distribution-id --user -u --cd --shell-type",
  switches: "--exec -e --system",
});

export const wsl: Launcher = {
  programs: ["wsl"],
  resolve(args, context) {
    const parsed = leadingFlags(args[0] === "~" ? args.slice(1) : args, WSL);
    if (!parsed) return UNKNOWN;
    const inLinux = context.within({ cwd: lastValue(parsed, "--cd"), isElsewhere: true });
    if (hasFlag(parsed, "--exec", "-e")) return inLinux.run(parsed.rest);
    return resolveScript(tokensOfArguments(parsed.rest, "posix"), inLinux);
  },
};
