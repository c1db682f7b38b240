import { PolysealError } from "@polyseal/primitives";
import { authorityRoutes } from "@polyseal/protocol";
import express, { type Router } from "express";
import { rateLimit } from "express-rate-limit";

const WINDOW_MINUTES = 10;
/** Requests under way count until they succeed, so this leaves room for a whole office behind one address. */
const MAX_WRONG_GUESSES = 100;

/** Limits, for each client address, wrong invitations and failed sign-ins. Those who are signed in are not held up. */
export function limitGuessing(): Router {
  const { previewInvitation, enrol, signIn } = authorityRoutes;
  return express.Router().post(
    [previewInvitation, enrol, signIn].map(({ path }) => path),
    rateLimit({
      windowMs: WINDOW_MINUTES * 60_000,
      limit: MAX_WRONG_GUESSES,
      skipSuccessfulRequests: true,
      // A suspended person's device, or a spent link, guesses nothing.
      requestWasSuccessful: (_request, { statusCode }) => statusCode !== 401 && statusCode !== 404,
      standardHeaders: true,
      legacyHeaders: false,
      // Its advice on proxies goes to the console, past the log. `trustProxy` is the operator's to set.
      validate: false,
      handler: (_request, _response, next) =>
        next(
          new PolysealError(
            "rate-limited",
            `Too many wrong invitations or sign-ins came from your address. Try again in ${WINDOW_MINUTES} minutes.`,
          ),
        ),
    }),
  );
}
