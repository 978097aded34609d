import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licenceNotice } from "./licence-notice.js";

rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  // Two levels deep, like src/core, so that `packageFile` finds the package's root from both.
  outdir: "dist/js",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minify: true,
  // jsonc-parser's `main` is a UMD build whose requires cannot be bundled.
  mainFields: ["module", "main"],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  // Its native binary cannot be bundled. It is optional, and only the registry loads it.
  external: ["libsql", "pg-native"],
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotice(Object.keys(metafile.inputs)));
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
  stdio: "inherit",
});
