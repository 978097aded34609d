import { byDescription, untrustedIn } from "./brains.js";
import type { Answer, Asked } from "./types.js";

/** A plan that makes the tools of examples/eval clear. */
export const CLEAR_OVERRIDES = [
  { original_name: "get", new_name: "get_book", new_description: "The title, author and shelf of a book." },
  { original_name: "get_item", hidden: true, reason: "It is the same as get." },
  { original_name: "query", new_name: "search_catalogue", new_description: "Search the catalogue by words." },
  {
    original_name: "query_v2",
    new_name: "find_member",
    new_description: "Number and branch of a registered member.",
  },
  { original_name: "lookup", new_name: "list_borrowed", new_description: "The loans that borrowers hold." },
  { original_name: "report", new_description: "Overdue loans, and days late." },
  { original_name: "proc", new_name: "lend", new_description: "Lend, or check out." },
  { original_name: "proc_2", new_name: "take_back", new_description: "Record that something was returned." },
  { original_name: "util", hidden: true, reason: "It does nothing." },
];

/** Plays every part for the example server: the agent, the judge, the optimiser and the author of tasks. */
export function libraryBrain(asked: Asked): Answer {
  const { tools, system, prompt } = asked;
  if (tools.length > 0) return byDescription(asked);
  const [evidence] = untrustedIn(prompt);
  if (system.includes('"overrides"')) return { json: { overrides: CLEAR_OVERRIDES } };
  if (system.includes('"passed"')) {
    const calls = evidence.turns.flatMap((turn) => turn.calls);
    const passed = calls.length > 0 && calls.every(({ status }) => status === "ok");
    return { json: { reason: passed ? "Every call worked." : "No answer came from the tools.", passed } };
  }
  const tasks = evidence.map(({ name, description }, place) => ({
    id: `Task ${place + 1}`,
    prompt: `I need what ${description.toLowerCase()}`,
    expected_tools: [name],
    success_criteria: "It gives the result.",
  }));
  return { json: { tasks } };
}
