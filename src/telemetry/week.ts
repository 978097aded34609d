const DAY_MS = 86_400_000;
const WEEK_MS = 7 * DAY_MS;
/** The epoch was a Thursday, which is also the day that decides which year an ISO week belongs to. */
const MONDAY_TO_THURSDAY_MS = 3 * DAY_MS;

/** Counts the UTC weeks, Monday to Sunday, since the epoch. */
export function weekNumber(time: Date): number {
  return Math.floor((time.getTime() + MONDAY_TO_THURSDAY_MS) / WEEK_MS);
}

/** Its ISO name, such as `2026-W52`. Names sort as their weeks do. */
export function weekName(week: number): string {
  const thursday = new Date(week * WEEK_MS);
  const year = thursday.getUTCFullYear();
  const inYear = Math.floor((thursday.getTime() - Date.UTC(year, 0)) / WEEK_MS) + 1;
  return `${year}-W${String(inYear).padStart(2, "0")}`;
}
