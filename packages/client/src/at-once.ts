/** Enough to hide the round trips of small files, and no more than a browser opens to one server. */
const AT_ONCE = 6;

/** Works on a few items at a time. After a failure it starts no more, and throws once those under way have ended. */
export async function forEachAtOnce<T>(
  items: readonly T[],
  work: (item: T, position: number) => Promise<void>,
): Promise<void> {
  const queue = items.entries();
  const failures: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (const [position, item] of queue) {
      if (failures.length > 0) return;
      await work(item, position).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  if (failures.length > 0) throw failures[0];
}
