import { grammar, subcommand } from "../flags.js";
import { asWritten, type Launcher, LOCAL, named, readable, UNKNOWN } from "../launcher.js";
import { isPublicHost } from "../names.js";

const GO = grammar({
  valued: `-C -p -exec -tags -mod -modfile -overlay -ldflags -gcflags -asmflags -gccgoflags -buildmode -compiler
    -installsuffix -pgo -pkgdir -toolexec -covermode -coverpkg`,
  switches: "-a -n -v -x -race -msan -asan -cover -work -trimpath -buildvcs -modcacherw -linkshared",
});
const PACKAGE_PATH = /^(([a-z\d-]+(?:\.[a-z\d-]+)+)(?:\/[\w.~-]+)+)(?:@(.*))?$/s;
/** A full version or a commit. `v1` and `v1.2` are queries for the latest that matches. */
const EXACT_VERSION = /^(?:v\d+\.\d+\.\d+(?:[-+][\w.+-]+)?|(?=.*\d)[a-f\d]{7,40})$/;

export const go: Launcher = {
  programs: ["go"],
  resolve(args) {
    // Go takes its flags with one dash or two.
    const parsed = subcommand(
      args.map((arg) => arg.replace(/^--(?=\w)/, "-")),
      GO,
      ["run"],
    );
    if (!parsed) return args.includes("run") ? UNKNOWN : LOCAL;
    const target = readable(parsed.rest[0] ?? "");
    const [, path, host = "", query = ""] = PACKAGE_PATH.exec(target) ?? [];
    if (!path) return target.includes("@") ? UNKNOWN : LOCAL;
    if (path.endsWith(".go") || !isPublicHost(host)) return LOCAL;
    return asWritten(named("go", path, EXACT_VERSION.test(query) ? query : null));
  },
};
