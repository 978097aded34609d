import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { VouchError } from "../core/errors.js";
import type { Host } from "../core/host.js";
import { MEBIBYTE } from "../core/read-text.js";
import { realPathOf } from "../core/same-file.js";
import { CLIENTS } from "./clients.js";

export interface DiscoverOptions {
  /** Files that the user named. They are taken as they are, whether or not they exist. */
  paths: string[];
  /** Add every client's project files. */
  all?: boolean;
  /** Add every client's user-level files. */
  user?: boolean;
}

const DEFAULT_FILES = [".mcp.json", "mcp.json"];
const PROJECT_FILES = CLIENTS.flatMap((client) => client.projectFiles);
const USER_FILES = CLIENTS.flatMap((client) => client.userFiles);
const MENTIONS_SERVERS = /mcp|context_servers|extensions:/i;

/** The configs to read, each once. Project files are relative to the current folder. */
export function discoverConfigs({ paths, all, user }: DiscoverOptions, host: Host): string[] {
  const defaults = paths.length > 0 ? [] : existing(DEFAULT_FILES, host).slice(0, 1);
  const found = [
    ...paths,
    ...(all ? existing(PROJECT_FILES, host) : defaults),
    ...(user ? existing(userFiles(host), host) : []),
  ];
  if (found.length === 0)
    throw new VouchError("no-config", describeAbsence(Boolean(all), Boolean(user), host));

  const seen = new Set<string>();
  return found.filter((path) => {
    const file = path === "-" ? path : realPathOf(resolve(host.cwd, path));
    return !seen.has(file) && seen.add(file);
  });
}

/** The folder that a config's relative paths and `${workspaceFolder}` mean. */
export function projectFolderOf(configPath: string, host: Host): string {
  if (configPath === "-" || configPath === "<stdin>") return host.cwd;
  const file = resolve(host.cwd, configPath);
  const folder = dirname(file);
  const isAt = (place: string): boolean => place === file || place === `${folder}${sep}`;
  // A user-level file serves whichever project the client has open, and a pipe has no folder.
  if (userFiles(host).some(isAt) || /^\/(?:dev|proc\/\w+)(?:\/fd)?$/.test(folder)) return host.cwd;
  for (const known of PROJECT_FILES) {
    const clientFolder = known.split("/").slice(0, -1).join(sep);
    if (clientFolder && folder.endsWith(`${sep}${clientFolder}`)) {
      return resolve(folder.slice(0, -clientFolder.length));
    }
  }
  return folder;
}

function describeAbsence(all: boolean, user: boolean, host: Host): string {
  const sought = all ? "No client's MCP config is" : "There is no .mcp.json or mcp.json";
  const problem = `${sought} in this folder${user ? ", and no user-level config was found" : ""}.`;
  const others = existing(PROJECT_FILES, host);
  if (others.length > 0)
    return `${problem} Found ${others.join(", ")}: pass --config ${others[0]}, or --all.`;
  const [userFile] = existing(userFiles(host), host);
  if (userFile) return `${problem} Name a config with --config <path>, or pass --user to read ${userFile}.`;
  return `${problem} Name a config with --config <path>.`;
}

function userFiles({ env, home, platform }: Host): string[] {
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const appData: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library", "Application Support"),
    win32: env.APPDATA || join(home, "AppData", "Roaming"),
  };
  const roots: Record<string, string> = {
    "~": home,
    "<config>": config,
    "<app data>": appData[platform] ?? config,
  };
  return USER_FILES.flatMap((pattern) => {
    const [first = "", ...rest] = pattern.split("/");
    const root = first.startsWith("$") ? env[first.slice(1)] : roots[first];
    return root ? [join(root, rest.join("/"))] : [];
  });
}

function existing(paths: string[], host: Host): string[] {
  return paths
    .flatMap((path) => (/[\\/]$/.test(path) ? filesIn(path, host) : [path]))
    .filter((path) => existsSync(resolve(host.cwd, path)) && mayHoldServers(path, host));
}

function filesIn(folder: string, host: Host): string[] {
  try {
    const names = readdirSync(resolve(host.cwd, folder)).filter((name) => /\.(?:jsonc?|ya?ml)$/i.test(name));
    return names.sort().map((name) => `${folder}${name}`);
  } catch {
    return [];
  }
}

/** Most general settings files have nothing to do with MCP, and a fault in one of those is not ours to report. */
function mayHoldServers(path: string, host: Host): boolean {
  if (/mcp/i.test(basename(path))) return true;
  const file = resolve(host.cwd, path);
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MEBIBYTE) return true;
    // Without its zero bytes, UTF-16 reads like ASCII.
    return MENTIONS_SERVERS.test(readFileSync(file, "latin1").replaceAll("\0", ""));
  } catch {
    // Reading it will say what is wrong.
    return true;
  }
}
