import { grammar, hasFlag, lastValue, respell, subcommand, valuesOf } from "../flags.js";
import { type Launcher, LOCAL, UNKNOWN } from "../launcher.js";
import { runPypiPackage } from "./pypi-package.js";

const PIPX = grammar({
  valued: "--spec --with --python --index-url -i --pip-args --backend",
  switches: `--no-cache --path --pypackages --editable -e --system-site-packages --fetch-missing-python --global
    --quiet -q --verbose -v --keep`,
});
const INSTALL_FLAGS = { "--python": "--python", "--index-url": "--index-url", "-i": "--index-url" };

/** uvenv takes the same arguments, as far as they matter here. */
export const pipx: Launcher = {
  programs: ["pipx", "uvenv"],
  packages: ["pypi:pipx", "pypi:uvenv"],
  resolve(args, context) {
    const parsed = subcommand(args, PIPX, ["run"]);
    if (!parsed) return UNKNOWN;
    if (hasFlag(parsed, "--path", "--pypackages")) return LOCAL;
    const run = {
      from: lastValue(parsed, "--spec"),
      others: valuesOf(parsed, "--with"),
      // A `--` straight after the program is the launcher's, not the server's.
      words: parsed.rest.filter((word, index) => index !== 1 || word !== "--"),
      installFlags: respell(parsed, INSTALL_FLAGS),
    };
    return runPypiPackage(run, context);
  },
};
