const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export const formatDay = (time: number): string => DAY.format(time);
export const formatMoment = (time: number): string => `${DAY.format(time)}, ${TIME.format(time)}`;

/** The time if it is today, and else the day. */
export function formatRecent(time: number): string {
  return formatDay(time) === formatDay(Date.now()) ? TIME.format(time) : formatDay(time);
}

/** The moment at which a date from a date input has passed, here. */
export const endOfDay = (date: string): number => new Date(`${date}T23:59:59.999`).getTime() + 1;

/** As a date input takes it. */
export const dateValueOf = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
