import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

/** Installs a conda-forge package once, such as `nodejs=22`, and returns the folder of its programs. */
export function condaPrograms(spec: string): string {
  const prefix = join(tmpdir(), `vouch-catalog-${userInfo().uid}`, spec.replace(/\W/g, "-"));
  if (!existsSync(join(prefix, "bin"))) {
    const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", spec];
    execFileSync("micromamba", args, { stdio: ["ignore", "ignore", "inherit"] });
  }
  return join(prefix, "bin");
}
