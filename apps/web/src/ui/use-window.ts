import { type RefObject, useLayoutEffect, useState } from "react";

/** Rows drawn beyond each edge, so that fast scrolling and the Tab key always find the next ones there. */
const MARGIN = 6;
/** The window moves this many rows at a time, so that most frames of a scroll have nothing to draw anew. */
const STEP = 8;
/** Until it is measured. No list has taller rows, so the first drawing is long enough to scroll back to any of them. */
const TALLEST = 128;

export interface RowWindow {
  start: number;
  end: number;
  /** The height of the rows before and after, in pixels. */
  above: number;
  below: number;
}

/** Which of many rows of one height are in sight or near it. The list's CSS gives that height as `--row-height`. */
export function useWindow(list: RefObject<HTMLElement | null>, count: number, isOn: boolean): RowWindow {
  const [{ first, rows, height }, setView] = useState({ first: 0, rows: 16, height: TALLEST });
  useLayoutEffect(() => {
    if (!isOn) return undefined;
    const measure = (): void => {
      if (!list.current) return;
      const next = Number.parseFloat(getComputedStyle(list.current).getPropertyValue("--row-height"));
      const view = {
        first: Math.max(0, STEP * Math.floor(-list.current.getBoundingClientRect().top / next / STEP)),
        rows: Math.ceil(window.innerHeight / next) + STEP,
        height: next,
      };
      setView((old) => (old.first === view.first && old.rows === view.rows && old.height === next ? old : view));
    };
    const listening = new AbortController();
    // Capturing hears whichever element scrolls, which differs between wide and narrow screens.
    window.addEventListener("scroll", measure, { capture: true, passive: true, signal: listening.signal });
    window.addEventListener("resize", measure, { signal: listening.signal });
    measure();
    return () => listening.abort();
  }, [list, isOn]);

  if (!isOn) return { start: 0, end: count, above: 0, below: 0 };
  const start = Math.max(0, Math.min(first, count - rows) - MARGIN);
  const end = Math.min(count, first + rows + MARGIN);
  return { start, end, above: start * height, below: (count - end) * height };
}
