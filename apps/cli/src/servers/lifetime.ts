/** Resolves on Ctrl-C, on a request to terminate, or when a parent that holds a channel to this process has gone. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    // The listeners stay, because npm passes Ctrl-C on to a child that the terminal has already sent it to.
    for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, () => resolve());
    process.channel?.unref();
  });
}
