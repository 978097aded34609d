import { asWritten, type Launcher, LOCAL } from "../launcher.js";
import { isUrl } from "../specs/url.js";
import { bridgeTo } from "./bridges.js";

/** Launchers that can also be run as `python -m <module>`. */
const MODULES = ["uv", "pipx", "mcp_proxy", "fastmcp"];

export const python: Launcher = {
  programs: ["python", "py"],
  resolve(args, context) {
    const first = args.findIndex((arg) => arg === "-m" || arg === "-c" || !arg.startsWith("-"));
    const module = args[first + 1] ?? "";
    if (args[first] === "-m" && MODULES.includes(module)) {
      return context.run([module.replace("_", "-"), ...args.slice(first + 2)]);
    }
    return context.runWrapped(args) ?? LOCAL;
  },
};

/** The command lines of the two server frameworks run the project's own file, or bridge to a URL. */
export const pythonFramework: Launcher = {
  programs: ["fastmcp", "mcp"],
  packages: ["pypi:fastmcp", "pypi:mcp"],
  resolve([command, target = "", ...rest]) {
    if ((command !== "run" && command !== "dev") || target === "") return null;
    if (!isUrl(target)) return LOCAL;
    const bridged = bridgeTo({ url: target, headers: {}, transport: null });
    return rest.length > 0 ? asWritten(bridged) : bridged;
  },
};
