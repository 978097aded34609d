import {
  type FlagLists,
  grammar,
  lastValue,
  leadingFlags,
  type Parsed,
  respell,
  sameSpelling,
  valuesOf,
} from "../flags.js";
import { type Context, type Launcher, LOCAL, UNKNOWN } from "../launcher.js";
import type { Resolution } from "../resolution.js";
import { runPypiPackage } from "./pypi-package.js";

const UV_FLAGS: FlagLists = {
  valued: `--from --with -w --with-editable --with-requirements --constraints --constraint -c --overrides
    --override --build-constraints --build-constraint -b --env-file --python -p --python-platform
    --python-preference --torch-backend --index --default-index --index-url -i --extra-index-url --find-links -f
    --index-strategy --keyring-provider --upgrade-package -P --upgrade-group --resolution --prerelease
    --prerelease-package --fork-strategy --exclude-newer --exclude-newer-package --no-sources-package
    --reinstall-package --link-mode --config-setting --config-settings -C --config-settings-package
    --no-build-isolation-package --no-build-package --no-binary-package --cache-dir --refresh-package --color
    --allow-insecure-host --trusted-host --directory --project --config-file --preview-features`,
  switches: `--isolated --no-env-file --lfs --no-index --upgrade -U --no-sources --reinstall --force-reinstall
    --compile-bytecode --no-build-isolation --no-build --no-binary --no-cache --no-cache-dir -n --refresh
    --managed-python --no-managed-python --no-python-downloads --quiet -q --verbose -v --system-certs
    --native-tls --offline --no-progress --no-config --no-color --preview --no-preview --pre --show-resolution`,
};
const UV = grammar(UV_FLAGS);
const UV_RUN = grammar(UV_FLAGS, {
  valued: "--extra --no-extra --group --no-group --only-group --no-editable-package --package",
  switches: `--all-extras --dev --no-dev --only-dev --no-default-groups --all-groups --module -m --no-editable
    --exact --active --no-sync --locked --frozen --script -s --gui-script --all-packages --no-project`,
});

const INSTALL_FLAGS = {
  ...sameSpelling(`--python --index --default-index --index-url --extra-index-url --find-links --no-index
    --index-strategy --prerelease --resolution --exclude-newer --constraints --overrides --build-constraints`),
  "-p": "--python",
  "-i": "--index-url",
  "-f": "--find-links",
  "-c": "--constraints",
  "--constraint": "--constraints",
};

export const uvx: Launcher = {
  programs: ["uvx"],
  resolve: (args, context) => runTool(leadingFlags(args, UV), context),
};

export const uv: Launcher = {
  programs: ["uv"],
  packages: ["pypi:uv"],
  resolve(args, context) {
    const global = leadingFlags(args, UV);
    if (!global) return args.includes("tool") ? UNKNOWN : LOCAL;
    const [command, ...rest] = global.rest;
    if (command === "run") return runInProject(rest, context);
    if (command !== "tool") return LOCAL;

    const tool = leadingFlags(rest, UV);
    if (tool?.rest[0] !== "run" && tool?.rest[0] !== "uvx") return UNKNOWN;
    const run = leadingFlags(tool.rest.slice(1), UV);
    return runTool(run && { ...run, flags: [...global.flags, ...tool.flags, ...run.flags] }, context);
  },
};

function runTool(parsed: Parsed | null, context: Context): Resolution {
  if (!parsed) return UNKNOWN;
  const run = {
    from: lastValue(parsed, "--from"),
    // A comma separates packages, unless it is among extras or between the clauses of a range.
    others: valuesOf(parsed, "--with", "-w", "--with-editable").flatMap((list) =>
      list.includes("[") ? [list] : list.split(/,(?= ?[A-Za-z])/),
    ),
    words: parsed.rest,
    installFlags: respell(parsed, INSTALL_FLAGS),
  };
  return runPypiPackage(run, context.within({ cwd: lastValue(parsed, "--directory") }));
}

/** `uv run` runs the project's own code, unless its command is another launcher. */
function runInProject(args: string[], context: Context): Resolution {
  const words = leadingFlags(args, UV_RUN)?.rest ?? [];
  return context.isLauncher(words[0] ?? "") ? context.run(words) : LOCAL;
}
