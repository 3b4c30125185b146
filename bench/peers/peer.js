// What all peers share: a file input, and the clock.

const LONGEST_STRING = 400e6;

/** The whole text where it fits in one string, which is the fastest way, and otherwise pieces of it. */
export async function* pieces(file, bytes) {
  if (file.size < LONGEST_STRING) return yield await file.text();
  for (let start = 0; start < file.size; start += bytes) yield await file.slice(start, start + bytes).text();
}

export function offer(peer) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  const parent = document.createElement("div");
  parent.style.height = "700px";
  document.body.append(input, parent);
  window.peer = peer;
  window.opened = new Promise((resolve, reject) => {
    input.onchange = async () => {
      const start = performance.now();
      await peer.open(input.files[0], parent).catch(reject);
      if (!peer.isBare) await window.painted();
      resolve(performance.now() - start);
    };
  });
}
