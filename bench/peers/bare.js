// The limit: a worker that reads a file or a reply, unpacks it if it is gzipped, and does nothing with it.

import { offer } from "./peer.js";

async function read({ data: input }) {
  const stream = typeof input === "string" ? (await fetch(input, { cache: "no-store" })).body : input.stream();
  if (input.name?.endsWith(".gz")) {
    await stream.pipeThrough(new DecompressionStream("gzip")).pipeTo(new WritableStream());
    return self.postMessage("read");
  }
  self.reader = stream.getReader({ mode: "byob" });
  let view = new Uint8Array(1 << 20);
  for (let done = false; !done; ) {
    const result = await self.reader.read(view);
    [view, done] = [new Uint8Array(result.value.buffer), result.done];
  }
  self.postMessage("read");
}

const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = ${read}`], { type: "text/javascript" })));
const open = (input) => new Promise((resolve) => ((worker.onmessage = resolve), worker.postMessage(input)));

offer({
  isBare: true,
  open,
  async timeFetch(url) {
    const start = performance.now();
    await open(url);
    return performance.now() - start;
  },
});
