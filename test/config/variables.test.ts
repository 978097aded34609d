import { expect, test } from "vitest";
import { expandLaunch } from "../../src/config/variables.js";
import { stdio } from "../identity/support.js";

const scope = {
  env: { SET: "value", EMPTY: "", TRICKY: "$& ${SET}" },
  home: "/home/a",
  projectFolder: "/app",
};

test.each([
  ["${SET} ${env:SET} {env:SET} $SET %SET% ${{ secrets.SET }}", "value value value value value value", []],
  ["${SET:-b} ${EMPTY:-b} ${GONE:-${SET}/b} [${GONE:-}]", "value b value/b []", []],
  ["${workspaceFolder}${/}${workspaceFolderBasename} ${userHome}", "/app/app /home/a", []],
  ["~/notes", "/home/a/notes", []],
  ["${TRICKY}", "$& ${SET}", []],
  ["pa$WORD a%BEE%20", "pa$WORD a%BEE%20", []],
  ["$GONE", "$GONE", ["GONE"]],
  [
    "${GONE} ${input:key} ${constructor}",
    "${GONE} ${input:key} ${constructor}",
    ["GONE", "input:key", "constructor"],
  ],
  ["{file:~/key}", "{file:~/key}", ["{file:…}"]],
])("%s expands to %s", (written, expanded, unset) => {
  expect(expandLaunch(stdio(["a", written]), scope)).toEqual({ launch: stdio(["a", expanded]), unset });
});

test("every field is expanded", () => {
  const local = (text: string) => stdio([text, text], { env: { A: text }, cwd: text });
  const remote = (url: string) => ({ kind: "remote", url, headers: { A: url }, transport: null }) as const;
  expect(expandLaunch(local("${SET}"), scope).launch).toEqual(local("value"));
  expect(expandLaunch(remote("${SET}"), scope).launch).toEqual(remote("value"));
});

test("what a shell or a bridge fills in is left to it", () => {
  const launch = stdio(["sh", "-c", "SET=b; a $SET ${KEY}"], { env: { KEY: "c" } });
  expect(expandLaunch(launch, scope)).toEqual({ launch, unset: [] });
});

test("a variable that env only passes on is still unset", () => {
  expect(expandLaunch(stdio("a ${KEY}", { env: { KEY: "${KEY}" } }), scope).unset).toEqual(["KEY"]);
});
