import { PolysealError, toPolysealError } from "@polyseal/client";
import { transferHandlers } from "comlink";

type Plain = Pick<PolysealError, "code" | "message" | "details">;

/** Comlink keeps only an error's message. With this on both sides, its code and details cross too. */
export function carryErrorCodes(): void {
  const original = transferHandlers.get("throw");
  if (!original) return;
  transferHandlers.set("throw", {
    canHandle: original.canHandle,
    serialize(thrown) {
      const { code, message, details } = toPolysealError((thrown as { value: unknown }).value);
      return [{ code, message, details }, []];
    },
    deserialize(plain) {
      const { code, message, details } = plain as Plain;
      throw new PolysealError(code, message, details);
    },
  });
}
