import { expect, test } from "vitest";
import { RULES } from "../../src/surface/grade/findings.js";
import {
  BEHAVIOUR_WORDS,
  FILLER_WORDS,
  GENERIC_NAMES,
  LETTERS,
  SERVER_WEIGHTS,
  scoreDimensions,
  TYPING_KEYWORDS,
  WEIGHTS,
} from "../../src/surface/grade/rubric.js";
import { CHANGE_CODES } from "../../src/surface/lock/change.js";
import { DUPLICATE_SIMILARITY } from "../../src/surface/similarity.js";
import { ROOT } from "../support/cli.js";
import { read } from "./support.js";

const methodology = read(ROOT, "docs/methodology/grade.md");

/** The rows of the table whose first column has this heading. */
function table(heading: string) {
  const block = methodology.split("\n\n").find((each) => each.startsWith(`| ${heading} `)) ?? "";
  const rows = block.trim().split("\n").slice(2);
  expect(rows).not.toEqual([]);
  return rows.map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll("`", "")),
  );
}

const codeList = (words: string[]) => words.map((word) => `\`${word}\``).join(", ");

test("the methodology has the code's weights, letters and findings", () => {
  expect(table("Dimension").map(([name, weight]) => [name, Number(weight)])).toEqual(Object.entries(WEIGHTS));
  expect(table("Letter").map(([letter, from]) => [letter, Number(from)])).toEqual(Object.entries(LETTERS));
  expect(table("Code")).toEqual(
    Object.entries(RULES).map(([code, { level, meaning, fix }]) => [code, level, meaning, fix]),
  );
});

test("its points for each length are the code's, at both ends of each range", () => {
  for (const [range = "", ...points] of table("Words")) {
    for (const words of range.replace("or more", "1000").split(/\D+/).map(Number)) {
      const { purpose, behaviour, conciseness } = scoreDimensions("name", "word ".repeat(words), {});
      expect([purpose, behaviour, conciseness], `${words} words`).toEqual(points.map(Number));
    }
  }
});

test("its sentences have the code's numbers and words", () => {
  const naming = (name: string) => scoreDimensions(name, "", {}).naming;
  const schema = (value: unknown) => scoreDimensions("name", "", value).schema;
  const loss = (fault: object) => 5 - schema({ type: "object", ...fault });
  const { mean, lowest, repeatedName } = SERVER_WEIGHTS;
  for (const words of [
    `${mean} × the mean of its tools' scores + ${lowest} × the lowest, less ${repeatedName} for each name`,
    `is at most ${scoreDimensions("name", "Name. Then a good many more words than that.", {}).purpose} if`,
    `one of ${codeList(FILLER_WORDS)}.`,
    `is ${scoreDimensions("name", "json", {}).behaviour} if the description contains, in any case, one of ${codeList(BEHAVIOUR_WORDS)}.`,
    `loses ${loss({ type: "array" })} if the root's type is not object, ${loss({ required: ["a"] })} if any required`,
    `${loss({ properties: { a: {} } })} for each property that has none of ${codeList(TYPING_KEYWORDS)}.`,
    `is no object gets ${schema(null)}.`,
    `is ${naming("Name")} unless`,
    `then ${naming("ab")} under 3 characters and otherwise ${naming("abc")}, but ${naming("do")} for one of ${codeList(GENERIC_NAMES)}.`,
    `share ${DUPLICATE_SIMILARITY} of`,
  ]) {
    expect(methodology).toContain(words);
  }
});

test("the lock's page names every kind of change", () => {
  const page = read(ROOT, "docs/lock.md");
  expect(Object.keys(CHANGE_CODES).filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
