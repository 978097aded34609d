import { grammar, mixedFlags } from "../flags.js";
import { asWritten, type Launcher, named, readable, UNKNOWN } from "../launcher.js";

const SMITHERY = grammar({
  valued: "--key --config --profile --client -c",
  switches: "--verbose --debug --playground --no-open",
});
const SLUG = /^@?[\w.-]+(?:\/[\w.-]+){0,2}$/;
/** The shape of a Smithery key, which is sometimes pasted where the server's name belongs. */
const UUID = /^[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}$/i;

export const smithery: Launcher = {
  programs: ["smithery"],
  packages: ["npm:@smithery/cli", "npm:smithery"],
  resolve(args) {
    const { rest, isSure } = mixedFlags(args, SMITHERY);
    const [command, written = ""] = rest[0] === "mcp" ? rest.slice(1) : rest;
    if (command !== "run" || !isSure || !mixedFlags(args.slice(args.indexOf("run") + 1), SMITHERY).isSure) {
      return UNKNOWN;
    }
    const slug = readable(written);
    return SLUG.test(slug) && !UUID.test(slug) ? asWritten(named("smithery", slug, null)) : UNKNOWN;
  },
};
