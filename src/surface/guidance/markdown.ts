/** A paragraph, a heading or a list item, with its wrapped lines joined. */
export interface Block {
  kind: "heading" | "step" | "text";
  /** Counted from 1. */
  line: number;
  text: string;
  /** A step's number, and otherwise 0. */
  number: number;
  isIndented: boolean;
  /** True for a step too, if it is written as a heading. */
  isHeading: boolean;
}

/** A heading is a step only if it says so. One that is merely numbered is a section. */
const STEP = /^(?:(?:#+ )?(?:\*\*)?Step )?(\d{1,2})[.):]/i;

/** Enough of Markdown to read prose by. Fenced code is left out: an example of calls is no instruction. */
export function blocksOf(markdown: string): Block[] {
  const blocks: Block[] = [];
  let fence: string | undefined;
  let open: Block | undefined;
  for (const [index, raw] of markdown.split(/\r\n?|\n/).entries()) {
    const text = raw.trim();
    const [marker] = /^(`{3,}|~{3,})/.exec(text) ?? [];
    const isCode = fence !== undefined || marker !== undefined;
    if (marker && (fence === undefined || marker.startsWith(fence)))
      fence = fence === undefined ? marker : undefined;
    if (isCode || text === "") {
      open = undefined;
      continue;
    }
    const [, number] = STEP.exec(text) ?? [];
    const isHeading = /^#+ /.test(text);
    if (open && number === undefined && !isHeading && !/^([-*+] |\|)/.test(text)) {
      open.text += ` ${text}`;
      continue;
    }
    const kind = number !== undefined ? "step" : isHeading ? "heading" : "text";
    const block: Block = {
      kind,
      line: index + 1,
      text,
      number: Number(number ?? 0),
      isHeading,
      isIndented: /^\s\s/.test(raw),
    };
    blocks.push(block);
    open = isHeading ? undefined : block;
  }
  return blocks;
}
