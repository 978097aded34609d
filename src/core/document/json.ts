import { printParseErrorCode, visit } from "jsonc-parser";
import { VouchError } from "../errors.js";
import {
  addPlace,
  type DuplicateKey,
  type KeepFilter,
  MAX_DEPTH,
  type Place,
  strayTextIn,
  syntaxError,
  type Tree,
  tooDeep,
} from "./tree.js";

type Container = unknown[] | Record<string, unknown>;
type ErrorName = ReturnType<typeof printParseErrorCode>;

/** Bounds memory, which the size of a file does not: `[0,0,0…]` costs a hundred times its bytes. */
const MAX_VALUES = 2_000_000;

const CAUSES: Partial<Record<ErrorName, string>> = {
  InvalidSymbol: "unexpected text (keys and strings need double quotes)",
  InvalidNumberFormat: "a malformed number",
  UnexpectedEndOfNumber: "a malformed number",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected a closing }",
  CloseBracketExpected: "expected a closing ]",
  EndOfFileExpected: "there is more text after the end of the document",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  InvalidUnicode: "a malformed \\u escape in a string (write a backslash as \\\\)",
  InvalidEscapeCharacter: "an unknown escape in a string (write a backslash as \\\\)",
  InvalidCharacter: "a tab or another control character inside a string",
};

export function parseJson(text: string, name: string, keep: KeepFilter = () => true): Tree {
  const builder = new TreeBuilder(name, keep);
  visit(
    text,
    {
      onObjectBegin: (offset, _length, line) => builder.open({}, offset, line + 1),
      onArrayBegin: (offset, _length, line) => builder.open([], offset, line + 1),
      onObjectEnd: () => builder.close(),
      onArrayEnd: () => builder.close(),
      onObjectProperty: (key, offset, _length, line) => builder.key(key, offset, line + 1),
      onLiteralValue: (value, offset, _length, line) => builder.add(value, offset, line + 1),
      onError: (code, offset, _length, line, character) => {
        const cause = causeOf(printParseErrorCode(code), text.slice(offset, offset + 4));
        throw syntaxError(name, "JSON", { line: line + 1, column: character + 1 }, cause);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return builder.tree;
}

function causeOf(error: ErrorName, textThere: string): string {
  if (textThere.startsWith("#")) return "a # comment (use //)";
  return strayTextIn(textThere) ?? CAUSES[error] ?? "unexpected text";
}

/** Builds the value and its places in the one pass that the parser makes. */
class TreeBuilder {
  readonly tree: Tree = { value: null, root: { line: 1, offset: 0 }, duplicates: [] };
  private readonly name: string;
  private readonly keep: KeepFilter;
  private readonly parents: { container: Container; place: Place }[] = [];
  /** The path of the latest value, or of the key whose value comes next. */
  private readonly path: (string | number)[] = [];
  private place = this.tree.root;
  /** How many levels deep the parser is in a container that is not kept. */
  private skippedDepth = 0;
  private values = 0;

  constructor(name: string, keep: KeepFilter) {
    this.name = name;
    this.keep = keep;
  }

  open(container: Container, offset: number, line: number): void {
    if (this.parents.length + this.skippedDepth >= MAX_DEPTH) throw tooDeep(this.name);
    this.add(container, offset, line);
    if (this.skippedDepth > 0 || !this.keep(this.path)) {
      this.skippedDepth++;
      return;
    }
    this.parents.push({ container, place: this.place });
    this.path.push(0);
  }

  close(): void {
    if (this.skippedDepth > 0) {
      this.skippedDepth--;
      return;
    }
    this.parents.pop();
    this.path.pop();
  }

  key(key: string, offset: number, line: number): void {
    if (this.skippedDepth > 0) return;
    const earlier = this.step(key, offset, line);
    if (!earlier) return;
    const duplicate: DuplicateKey = { parent: this.path.slice(0, -1), key, line, earlierLine: earlier.line };
    this.tree.duplicates.push(duplicate);
  }

  add(value: unknown, offset: number, line: number): void {
    if (this.skippedDepth > 0) return;
    if (++this.values > MAX_VALUES) {
      throw new VouchError("file-too-large", `${this.name} is over the limit of ${MAX_VALUES} values.`);
    }
    const container = this.parents.at(-1)?.container;
    const key = String(this.path.at(-1));
    if (!container) {
      this.tree.value = value;
    } else if (Array.isArray(container)) {
      this.step(container.length, offset, line);
      container.push(value);
    } else if (key === "__proto__") {
      Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
    } else {
      container[key] = value;
    }
  }

  private step(step: string | number, offset: number, line: number): Place | undefined {
    const parent = this.parents.at(-1)?.place ?? this.tree.root;
    this.path[this.path.length - 1] = step;
    this.place = { line, offset };
    return addPlace(parent, step, this.place);
  }
}
