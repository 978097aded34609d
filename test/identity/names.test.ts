import { expect, test } from "vitest";
import { isPublicHost, ociRepository, pypiName } from "../../src/identity/names.js";
import { resolveLaunch } from "../../src/identity/resolve.js";
import { summary } from "./support.js";

test.each([
  ["https://user:word@MCP.Example.com.:8443/a?b=c#d", "remote mcp.example.com"],
  ["https://mcp.example.com/@owner/files", "remote mcp.example.com"],
  ["https://bücher.example.com", "remote xn--bcher-kva.example.com"],
  ["wss://mcp.example.com:${PORT}/${KEY}", "remote mcp.example.com"],
  ["${BASE:-https://mcp.example.com}/mcp", "remote mcp.example.com"],
  ["http://0x7f.1/mcp", "local"],
  ["http://[::1]:3000", "local"],
  ["unix:///tmp/a.sock", "local"],
  ["${BASE}/mcp", "unknown"],
  ["https://${TENANT}.example.com", "unknown"],
  ["https://<your-host>/mcp", "unknown"],
  ["https://first.last:12/34@mcp.example.com", "unknown"],
  ["not a URL", "unknown"],
])("the URL %s is %s", (url, expected) => {
  const launch = { kind: "remote", url, headers: {}, transport: null } as const;
  expect(summary(resolveLaunch(launch, { projectFolder: "/" }))).toBe(expected);
});

test("public hosts are told from private ones", () => {
  const publicHosts = ["example.com", "172.32.0.1", "100.128.0.1", "[2606:4700::1]", "local.example.com"];
  const privateHosts = [
    ...["localhost", "db", "app.localhost", "box.local", "host.docker.internal", "box.tail1.ts.net"],
    ...["0.0.0.0", "10.1.2.3", "172.31.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "10.0.0.1.nip.io"],
    ...["[::1]", "[fd00::1]", "[fe80::1]", "[::ffff:a00:1]"],
  ];
  expect([...publicHosts, ...privateHosts].filter(isPublicHost)).toEqual(publicHosts);
});

test("names take one form however they are spelled", () => {
  expect(pypiName("Example._Files[all]")).toBe("example-files");
  expect(ociRepository("index.docker.io/library/redis:7")).toBe("redis");
  expect(ociRepository("registry.example.com:5000/library/a@sha256:00")).toBe(
    "registry.example.com:5000/library/a",
  );
});
