import type { Answer, Asked, Brain } from "./types.js";

/** Gives these answers in turn, and the last one ever after. */
export function scripted(...answers: Answer[]): Brain {
  let next = 0;
  return () => answers[Math.min(next++, answers.length - 1)];
}

const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[a-z]{4,}/g));

/**
 * An agent that knows nothing but what it is sent. For each part of the prompt (parts are joined by "Then"), it
 * calls the tool whose name and description share the most words with that part, and it answers with the results.
 */
export function byDescription({ prompt, tools, history }: Asked): Answer {
  const part = prompt.split(" Then ")[history.length];
  if (part === undefined) return { text: history.map(({ result }) => result).join("\n") };
  const wanted = wordsOf(part);
  const overlap = ({ name, description }: Asked["tools"][number]) =>
    [...wordsOf(`${name} ${description}`)].filter((word) => wanted.has(word)).length;
  const [tool] = tools.toSorted((a, b) => overlap(b) - overlap(a));
  if (!tool || overlap(tool) === 0) return { text: "I have no tool for that." };
  const values = [...part.matchAll(/"([^"]+)"|\b[A-Z]\d+\b/g)].map(([whole, quoted]) => quoted ?? whole);
  const args = (tool.schema.required ?? []).map((name: string, index: number) => [name, values[index] ?? ""]);
  return { calls: [{ name: tool.name, arguments: Object.fromEntries(args) }] };
}

/** The values that a prompt has inside `<untrusted>` tags. */
export function untrustedIn(prompt: string) {
  return [...prompt.matchAll(/^<untrusted>\n(.*)\n<\/untrusted>$/gm)].map(([, json]) => JSON.parse(json));
}
