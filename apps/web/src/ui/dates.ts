const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export const formatDay = (time: number): string => DAY.format(time);
export const formatMoment = (time: number): string => `${DAY.format(time)}, ${TIME.format(time)}`;

/** The time if it is today, and else the day. */
export function formatRecent(time: number): string {
  return formatDay(time) === formatDay(Date.now()) ? TIME.format(time) : formatDay(time);
}
