import { useState } from "react";

export interface Selection<T> {
  /** Only what is in sight can be acted on, so this holds nothing outside `items`. */
  selected: T[];
  isAll: boolean;
  has(id: string): boolean;
  toggle(id: string): void;
  toggleAll(): void;
  clear(): void;
}

/** The ticked rows of a list. */
export function useSelection<T extends { id: string }>(items: readonly T[]): Selection<T> {
  const [picked, setPicked] = useState<ReadonlySet<string>>(new Set());
  const selected = picked.size === 0 ? [] : items.filter(({ id }) => picked.has(id));
  const isAll = selected.length > 0 && selected.length === items.length;
  return {
    selected,
    isAll,
    has: (id) => picked.has(id),
    toggle: (id) => setPicked(new Set(picked.has(id) ? [...picked].filter((other) => other !== id) : [...picked, id])),
    toggleAll: () => setPicked(new Set(isAll ? [] : items.map(({ id }) => id))),
    clear: () => setPicked(new Set()),
  };
}
