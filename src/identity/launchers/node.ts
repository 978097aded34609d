import { grammar, hasFlag, leadingFlags } from "../flags.js";
import { packageAt } from "../installed.js";
import { asWritten, type Context, type Launcher, LOCAL, programName } from "../launcher.js";
import type { Resolution } from "../resolution.js";

const NODE = grammar({
  valued: `--require -r --import --loader --experimental-loader --conditions -C --env-file --env-file-if-exists
    --eval -e --print -p --run --input-type --title --disable-warning --dns-result-order --inspect-port
    --unhandled-rejections --redirect-warnings --watch-path --max-http-header-size --openssl-config
    --icu-data-dir --allow-fs-read --allow-fs-write --experimental-default-type --experimental-config-file`,
  switchPattern:
    /^--(?:(?:no|experimental|trace|enable|expose|preserve|use|allow)-[a-z-]+|inspect(?:-brk|-wait)?|watch|permission)$/,
});

export const node: Launcher = {
  programs: ["node", "nodejs"],
  packages: ["npm:node"],
  resolve(args, context) {
    const parsed = leadingFlags(args, NODE);
    if (!parsed || hasFlag(parsed, "--eval", "-e", "--print", "-p", "--run")) return LOCAL;
    return runScript(parsed.rest, context);
  },
};

/** Tools that run the project's own code, so that the package is not the server. */
const SCRIPT_RUNNERS = [
  "tsx",
  "ts-node",
  "vite-node",
  "jiti",
  "esno",
  "esrun",
  "tsm",
  "nodemon",
  "zx",
  "tsimp",
];

export const scriptRunner: Launcher = {
  programs: [...SCRIPT_RUNNERS, "ts-node-esm", "babel-node"],
  packages: [...SCRIPT_RUNNERS, "ts-node-dev", "@babel/node", "pm2"].map((name) => `npm:${name}`),
  resolve: (args, context) => (args[0]?.includes("node_modules") ? runScript(args, context) : LOCAL),
};

/** A JavaScript file is the project's own, unless it belongs to an installed package. */
export function runScript(words: string[], context: Context): Resolution {
  const [script = "", ...args] = words;
  // Version managers lead people to write `node /path/to/npx …`.
  const isLauncher = /^(?:np[mx](?:-cli\.js)?|pnp[mx]|yarn|mcp-remote)$/.test(programName(script));
  if (isLauncher) return context.run(words);
  const installed = packageAt(script, context);
  return context.runPackage(installed ? asWritten(installed) : LOCAL, args);
}
