// The limit: a worker that reads the file and does nothing with it.

import { offer } from "./peer.js";

async function read({ data: file }) {
  self.reader = file.stream().getReader({ mode: "byob" });
  let view = new Uint8Array(1 << 20);
  for (let done = false; !done; ) {
    const result = await self.reader.read(view);
    [view, done] = [new Uint8Array(result.value.buffer), result.done];
  }
  self.postMessage("read");
}

const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = ${read}`], { type: "text/javascript" })));

offer({
  isBare: true,
  open: (file) => new Promise((resolve) => ((worker.onmessage = resolve), worker.postMessage(file))),
});
