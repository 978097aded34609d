import { temporaryFolder } from "../../src/core/cleanup.js";
import { packageFile } from "../../src/core/package-files.js";
import { alternate, CLI, runNode, type Suite, timeRatio } from "../harness.js";
import { writeReferenceConfig } from "../support/reference-servers.js";

export const suite: Suite = async () => {
  const folder = temporaryFolder();
  const options = { cwd: folder.path };
  writeReferenceConfig(folder.path);
  const [slim, bare] = await alternate(
    7,
    () => runNode([CLI, "slim"], options),
    () => runNode([packageFile("bench/support/bare-client.js"), ".mcp.json"], options),
  );
  folder.remove();
  return [timeRatio("`slim` on the four reference servers, against a bare client", slim, bare, 1.7)];
};
