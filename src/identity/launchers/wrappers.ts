import { splitWords } from "../../config/shell-words.js";
import { type FlagLists, grammar, lastValue, leadingFlags, valuesOf } from "../flags.js";
import { asWritten, type Launcher, LOCAL, UNKNOWN } from "../launcher.js";
import { takeAssignments } from "../script.js";

/** A program that sets something up and then runs the command in its arguments. */
interface Wrapper extends FlagLists {
  programs: string[];
  packages?: string[];
  /** The words after which it runs a command, where it has other jobs too. */
  subcommands?: string[];
  /** How many words of its own come between its flags and the command, such as a timeout. */
  operands?: number;
  /** Flags whose value is the command as one line, the folder to run in, or a `NAME=value`. */
  scriptFlags?: string[];
  folderFlags?: string[];
  envFlags?: string[];
}

/** One that needs `--` before its command is seen through without being listed. */
const WRAPPERS: Wrapper[] = [
  {
    programs: ["env"],
    valued: "--unset -u --chdir -C --split-string -S -P",
    switches: "--ignore-environment -i -v",
    scriptFlags: ["--split-string", "-S"],
    folderFlags: ["--chdir", "-C"],
  },
  {
    programs: ["exec", "command", "call", "nohup", "setsid", "winpty", "busybox"],
    valued: "-a",
    switches: "-c -l -p",
  },
  { programs: ["corepack"], packages: ["npm:corepack"] },
  { programs: ["sudo", "doas"], valued: "--user -u --group -g", switches: "--preserve-env -E -H -n -i" },
  { programs: ["nice", "stdbuf"], valued: "-n -i -o -e" },
  { programs: ["timeout"], valued: "--signal -s --kill-after -k", switches: "--foreground", operands: 1 },
  { programs: ["arch", "caffeinate"], switches: "-arm64 -x86_64 -d -i -m -s -u" },
  { programs: ["xvfb-run"], valued: "--server-args -s --server-num -n", switches: "--auto-servernum -a" },
  { programs: ["flatpak-spawn"], switches: "--host", envFlags: ["--env"], folderFlags: ["--directory"] },
  { programs: ["cross-env"], packages: ["npm:cross-env"] },
  {
    programs: ["dotenv"],
    packages: ["npm:dotenv-cli", "npm:dotenv", "pypi:python-dotenv"],
    valued: "-e -v -f --file",
    switches: "--override -o --no-override --no-expand",
    envFlags: ["-v"],
  },
  {
    programs: ["dotenvx"],
    packages: ["npm:@dotenvx/dotenvx"],
    subcommands: ["run"],
    valued: "--env -e --env-file -f --convention",
    switches: "--quiet -q --overload -o --strict",
    envFlags: ["--env", "-e"],
  },
  { programs: ["envmcp"], packages: ["npm:envmcp"], valued: "--env-file -e" },
  {
    programs: ["env-cmd"],
    packages: ["npm:env-cmd"],
    valued: "--file -f --environments -e --rc-file -r",
    switches: "--expand-envs -x --silent --fallback --no-override --use-shell",
  },
  {
    programs: ["doppler", "infisical"],
    subcommands: ["run"],
    valued: "--command --project -p --config -c --env --path --token",
    switches: "--silent",
    scriptFlags: ["--command"],
  },
  {
    programs: ["poetry", "pdm", "hatch", "pipenv"],
    packages: ["pypi:poetry", "pypi:pdm", "pypi:hatch", "pypi:pipenv"],
    subcommands: ["run"],
  },
  { programs: ["direnv"], subcommands: ["exec"], operands: 1 },
  { programs: ["asdf", "nodenv", "pyenv"], subcommands: ["exec"] },
  { programs: ["fnm"], subcommands: ["exec"], valued: "--using" },
  { programs: ["nvm"], subcommands: ["exec"], switches: "--silent", operands: 1 },
  {
    programs: ["volta"],
    subcommands: ["run"],
    valued: "--node --npm --pnpm --yarn --env",
    envFlags: ["--env"],
  },
  {
    programs: ["conda", "mamba", "micromamba"],
    subcommands: ["run"],
    valued: "--name -n --prefix -p --cwd",
    switches: "--no-capture-output --live-stream",
    folderFlags: ["--cwd"],
  },
];

export const wrappers: Launcher[] = WRAPPERS.map((wrapper) => {
  const { programs, packages = [], subcommands, scriptFlags = [], folderFlags = [], envFlags = [] } = wrapper;
  const flags = grammar(wrapper);
  return {
    programs,
    packages,
    resolve(args, context) {
      if (subcommands && !subcommands.includes(args[0] ?? "")) return null;
      const parsed = leadingFlags(subcommands ? args.slice(1) : args, flags);
      if (!parsed) return context.runWrapped(args) ?? UNKNOWN;
      const script = lastValue(parsed, ...scriptFlags);
      const words = [
        ...(script === undefined ? [] : splitWords(script)),
        ...parsed.rest.slice(wrapper.operands),
      ];
      const { env, rest } = takeAssignments([...valuesOf(parsed, ...envFlags), ...words]);
      const inner = context.within({ env, cwd: lastValue(parsed, ...folderFlags) });
      if (script !== undefined && /&&|[;|]/.test(script)) return inner.run(["sh", "-c", script]);
      // Words before a `--` that are no launcher are more of the wrapper's own, as in `dotenv run --`.
      const wrapped = inner.isLauncher(rest[0] ?? "") ? undefined : inner.runWrapped(rest);
      return wrapped ?? inner.run(rest);
    },
  };
});

/** Like `docker exec`, these run whatever another machine has, so nothing can be installed in their place. */
export const remoteShell: Launcher = {
  programs: ["ssh", "kubectl", "oc"],
  resolve(args, context) {
    const wrapped = args.includes("--") ? context.within({ isElsewhere: true }).runWrapped(args) : undefined;
    return wrapped ? asWritten(wrapped) : LOCAL;
  },
};
