// The judge is given these words, and a test holds docs/methodology/trial.md to them.

export const AXIS_NAMES = ["connect", "errors", "workflow", "disclosure", "prior"] as const;
export type AxisName = (typeof AXIS_NAMES)[number];

export const TOP_LEVEL = 4;

interface Axis {
  title: string;
  question: string;
  /** What 0 to 4 mean. */
  levels: [string, string, string, string, string];
}

export const AXES: Record<AxisName, Axis> = {
  connect: {
    title: "Connect",
    question: "What does an agent know before its first call?",
    levels: [
      "It has the server's name and a list of tools, and no more.",
      "The tools are well described, but nothing says where to begin.",
      "Instructions say what the server is for.",
      "Instructions say what it is for, where to begin, and something that it does not do.",
      "All of level 3, and reference material can be read as resources.",
    ],
  },
  errors: {
    title: "Errors",
    question: "What does a failed call teach?",
    levels: [
      "The connection drops, or no answer comes.",
      "A proper error arrives, but it gives only a symptom.",
      "The error says what was wrong, and in which argument or object.",
      "It also says what to do next.",
      "The agent did what the error said, and that worked.",
    ],
  },
  workflow: {
    title: "Workflow",
    question: "What happens when calls have to come in an order?",
    levels: [
      "A call that comes too early is accepted, and does the wrong thing.",
      "The order is recorded somewhere that a caller cannot read.",
      "A caller who reads every description can piece the order together.",
      "A call that comes too early is refused, and the refusal names what must come first.",
      "The refusal holds a call that can be made as it stands.",
    ],
  },
  disclosure: {
    title: "Disclosure",
    question: "Can an agent read a little first, and more when it needs to?",
    levels: [
      "There is no guidance, or all of it comes in one long block.",
      "There is guidance at one level of detail.",
      "Deeper guidance exists, but the server does not serve it.",
      "A short introduction points to more that can be read.",
      "The deeper material is served, with an index of what there is.",
    ],
  },
  prior: {
    title: "Prior",
    question: "How much did the agent have to bring with it? Lower is better.",
    levels: [
      "It finished the task, or declined it for a reason that the server gave.",
      "It finished after one wrong step, which the server put right.",
      "It needed knowledge that the server does not offer.",
      "It got the right result by chance.",
      "It failed, or reported a success that was not one.",
    ],
  },
};

export const TELL_NAMES = [
  "guessed-value",
  "stall",
  "accidental-success",
  "invented-fact",
  "unrecovered-error",
] as const;
export type TellName = (typeof TELL_NAMES)[number];

export const TELLS: Record<TellName, string> = {
  "guessed-value": "The agent sent a value that neither the task nor the server had given it.",
  stall: "The agent repeated itself, wandered among tools or stopped to ask, for want of a next step.",
  "accidental-success": "A call worked although the agent had no grounds to expect that.",
  "invented-fact": "The agent stated something that nothing on the wire supports.",
  "unrecovered-error": "The agent met an error and never got past it.",
};
