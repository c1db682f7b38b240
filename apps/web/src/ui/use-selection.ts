import { useRef, useState } from "react";

export interface Selection<T> {
  /** Only what is in sight can be acted on, so this holds nothing outside `items`. */
  selected: T[];
  isAll: boolean;
  has(id: string): boolean;
  /** With `isRange`, the rows between this one and the one toggled last follow it. */
  toggle(id: string, isRange?: boolean): void;
  toggleAll(): void;
  clear(): void;
}

/** The ticked rows of a list. */
export function useSelection<T extends { id: string }>(items: readonly T[]): Selection<T> {
  const [picked, setPicked] = useState<ReadonlySet<string>>(new Set());
  const selected = picked.size === 0 ? [] : items.filter(({ id }) => picked.has(id));
  const isAll = selected.length > 0 && selected.length === items.length;
  const last = useRef<string>(undefined);
  const toggle = (id: string, isRange = false): void => {
    const ids = items.map((item) => item.id);
    const [from, to] = [isRange ? ids.indexOf(last.current ?? id) : -1, ids.indexOf(id)];
    const next = new Set(picked);
    for (const other of from < 0 ? [id] : ids.slice(Math.min(from, to), Math.max(from, to) + 1)) {
      if (picked.has(id)) next.delete(other);
      else next.add(other);
    }
    last.current = id;
    setPicked(next);
  };
  return {
    selected,
    isAll,
    has: (id) => picked.has(id),
    toggle,
    toggleAll: () => setPicked(new Set(isAll ? [] : items.map(({ id }) => id))),
    clear: () => setPicked(new Set()),
  };
}
