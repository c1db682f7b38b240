import { Observable } from "../app/observable.ts";

export interface Notice {
  message: string;
  tone: "done" | "warning";
}

const SHOWN_FOR = 4000;

/** Short messages at the foot of the page. A warning stays until it is dismissed. */
export class Notices extends Observable<Notice[]> {
  constructor() {
    super([]);
  }

  show(message: string, tone: Notice["tone"] = "done"): void {
    this.update((notices) => [...notices.filter((notice) => notice.message !== message), { message, tone }]);
    if (tone === "done") setTimeout(() => this.dismiss(message), SHOWN_FOR);
  }

  dismiss(message: string): void {
    this.update((notices) => notices.filter((notice) => notice.message !== message));
  }
}
