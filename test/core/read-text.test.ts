import { expect, test } from "vitest";
import { readTextFile } from "../../src/core/read-text.js";
import { tempFolder } from "../support/files.js";

const text = '{"café": 1}';
const utf16 = (content: string) => Buffer.from(content, "utf16le");
const read = (content, maxBytes = 1024) =>
  readTextFile("file", { cwd: tempFolder({ file: content }), maxBytes });

test.each([
  ["UTF-8", text],
  ["UTF-8 with a BOM", `\ufeff${text}`],
  ["UTF-16 LE with a BOM", utf16(`\ufeff${text}`)],
  ["UTF-16 LE", utf16(text)],
  ["UTF-16 BE with a BOM", utf16(`\ufeff${text}`).swap16()],
])("%s reads as the same text", async (_, content) => {
  expect(await read(content)).toBe(text);
});

test("a binary file, a large file, a folder and a missing file are each refused by name", async () => {
  const options = { cwd: tempFolder({ "folder/file": "" }), maxBytes: 10 };
  await expect(read(Buffer.from([80, 75, 3, 4, 0, 0]))).rejects.toThrow("file is not UTF-8 or UTF-16 text.");
  await expect(read(text, 4)).rejects.toThrow("file is over the limit");
  await expect(readTextFile("folder", options)).rejects.toThrow("folder is a folder, not a file.");
  await expect(readTextFile("absent", options)).rejects.toThrow("absent does not exist.");
});
