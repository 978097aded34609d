/** The lowest passing score, unless the user sets another. */
export const DEFAULT_THRESHOLD = 70;
