import { posix } from "node:path";
import type { Launch } from "../config/entry.js";
import { hasVariable, withProjectFolder } from "../config/variables.js";
import { locate, packageAt } from "./installed.js";
import {
  asWritten,
  type Context,
  isPath,
  type Launcher,
  LOCAL,
  programName,
  readable,
  type Surroundings,
  UNKNOWN,
} from "./launcher.js";
import { LAUNCHERS } from "./launchers/index.js";
import type { Resolution } from "./resolution.js";
import { readUrl } from "./specs/url.js";

interface State extends Pick<Context, "folder" | "projectFolder" | "env" | "cwd"> {
  /** Shared by all the commands of one entry. */
  budget: { commands: number };
}

/** Real entries nest four or five commands. This bounds the work that one entry can cause. */
const MAX_COMMANDS = 32;

const BY_PROGRAM = index((launcher) => launcher.programs);
const BY_PACKAGE = index((launcher) => launcher.packages ?? []);

/**
 * Works out which server a launch starts, without running anything or reading the environment: a variable
 * reads as its default or not at all. To learn what would run on this machine, expand the launch first.
 */
export function resolveLaunch(launch: Launch, { projectFolder }: { projectFolder: string }): Resolution {
  if (launch.kind === "remote") return { ...readUrl(launch.url), start: launch };
  const folder = launch.cwd === null ? projectFolder : moveTo(launch.cwd, projectFolder, projectFolder);
  const state = { folder, projectFolder, env: {}, cwd: undefined, budget: { commands: MAX_COMMANDS } };
  // Launchers share their constant results, so each caller gets a copy.
  const { identity, range, start } = resolveCommand([launch.command, ...launch.args], state);
  return { identity: { ...identity }, range, start: { ...start } };
}

function resolveCommand([command = "", ...args]: string[], state: State): Resolution {
  const program = programName(command);
  if (state.budget.commands-- <= 0 || program === "") return UNKNOWN;
  const context = contextOf(state);
  const launched = BY_PROGRAM.get(program)?.resolve(args, context);
  if (launched) return launched;

  const installed = packageAt(command, context);
  if (installed) return resolvePackage(asWritten(installed), args, null, state);
  return afterDashes(args, state) ?? (hasVariable(program) ? UNKNOWN : LOCAL);
}

function resolvePackage(outer: Resolution, args: string[], program: string | null, state: State): Resolution {
  if (state.budget.commands-- <= 0) return UNKNOWN;
  const launcher =
    BY_PACKAGE.get(`${outer.identity.type}:${outer.identity.name}`) ??
    BY_PROGRAM.get(programName(program ?? ""));
  const inner = launcher?.resolve(args, contextOf(state)) ?? afterDashes(args, state);
  if (!inner) return outer;
  // What a package runs as written, such as tsx's script, still needs that package installed.
  return inner.start.kind === "as-written" ? { ...inner, start: outer.start } : inner;
}

/** Sees through any wrapper of the form `<wrapper> … -- <launcher> <arguments>`. */
function afterDashes(args: string[], state: State): Resolution | undefined {
  const dashes = args.findIndex(
    (arg, position) => arg === "--" && position + 2 < args.length && isLauncher(args[position + 1] ?? ""),
  );
  return dashes < 0 ? undefined : resolveCommand(args.slice(dashes + 1), state);
}

function isLauncher(program: string): boolean {
  return BY_PROGRAM.has(programName(program));
}

function contextOf(state: State): Context {
  return {
    ...state,
    isLauncher,
    run: (words, surroundings = {}) => resolveCommand(words, within(state, surroundings)),
    runPackage: (outer, args, program = null) => resolvePackage(outer, args, program, state),
  };
}

function within(state: State, { env, cwd }: Surroundings): State {
  const inner = { ...state, env: { ...state.env, ...env } };
  if (cwd === undefined) return inner;
  const isRooted = isPath(cwd) && !cwd.startsWith(".");
  return {
    ...inner,
    cwd: state.cwd === undefined || isRooted ? cwd : posix.join(state.cwd, cwd),
    folder: moveTo(cwd, state.folder, state.projectFolder),
  };
}

function moveTo(target: string, from: string | null, projectFolder: string): string | null {
  return locate(withProjectFolder(readable(target), projectFolder), from);
}

function index(namesOf: (launcher: Launcher) => string[]): Map<string, Launcher> {
  return new Map(LAUNCHERS.flatMap((launcher) => namesOf(launcher).map((name) => [name, launcher] as const)));
}
