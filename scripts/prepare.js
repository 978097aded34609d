// Builds the package when npm installs it from a checkout or a git URL, or packs it. This file is plain
// JavaScript because the tools that run TypeScript may be missing: `npm install --global <git URL>`, which
// is how pre-commit installs a hook, hands `--global` down to the step that should have installed them here.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

function node(...args) {
  // Scripts read the tarball's name from the stdout of `npm pack`, so all output goes to stderr.
  execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
}

if (!existsSync("node_modules/tsx")) {
  const here = ["--no-global", "--location=project", `--prefix=${process.cwd()}`];
  node(
    process.env.npm_execpath,
    "ci",
    ...here,
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  );
}
node("node_modules/tsx/dist/cli.mjs", "scripts/build.ts");
