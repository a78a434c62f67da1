// Times in the visitor's own zone.

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * With its weekday and zone, for a time that people must keep.
 * @param {number | string} time
 */
export const zonedTime = (time) =>
  new Date(time).toLocaleString([], {
    weekday: "short",
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });

/** @param {number | string} time */
export const shortTime = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

/**
 * Rounds down, to the largest unit of which there are two.
 * @param {number} ms
 */
export function spanText(ms) {
  const units = Object.entries({ days: 86_400_000, hours: 3_600_000, minutes: 60_000 });
  const [unit, size] = units.find(([, size]) => ms >= 2 * size) ?? ["seconds", 1000];
  return `${Math.max(2, Math.floor(ms / size))} ${unit}`;
}

/**
 * As the value of a `datetime-local` field.
 * @param {number | null | undefined} unixMs
 */
export function fieldTime(unixMs) {
  if (!unixMs) return "";
  const offsetMs = 60_000 * new Date(unixMs).getTimezoneOffset();
  return new Date(unixMs - offsetMs).toISOString().slice(0, 16);
}

/**
 * Reads the value of a `datetime-local` field.
 * @param {string} text
 */
export function readTime(text) {
  const unixMs = new Date(text).getTime();
  if (fieldTime(unixMs) !== text.slice(0, 16))
    throw new Error(`there is no ${text.replace("T", " ")} in ${OWN_ZONE}; choose another time`);
  return unixMs;
}
