const channel = new BroadcastChannel("polyseal.device");

// Another tab's page and worker still hold names, content and keys of the device that is gone.
channel.addEventListener("message", () => location.replace("/"));

/** Drops what this site keeps outside the keyring, and loads every tab afresh. */
export function leave(): void {
  localStorage.clear();
  sessionStorage.clear();
  channel.postMessage("left");
  location.replace("/");
}
