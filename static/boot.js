// Starts the page, and meanwhile fetches and compiles its worker. Trunk puts the page's hashed names on this script's tag.

/**
 * These names carry no hash, so a cached copy may belong to an older page.
 * @param {string} name
 */
async function fresh(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name} is missing`);
  return response;
}

/**
 * Only a streamed module is compiled as it comes and kept for the next visit, and that needs its media type.
 * @param {Response} response
 */
async function compile(response) {
  const isTyped = response.headers.get("content-type") === "application/wasm";
  return isTyped ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

/** @param {Response} response */
const text = (response) => response.text();

// The page takes these up in `ui/app/engine.rs`.
const workerParts = Promise.all([fresh("worker_bg.wasm").then(compile), fresh("worker.js").then(text), fresh("site.json").then(text, () => "")]);
Object.assign(globalThis, { workerParts });
workerParts.catch(() => {});

/** @type {DOMStringMap} */
const files = document.getElementById("boot")?.dataset ?? {};

/** @type {{default: (options: {module_or_path: string | undefined}) => Promise<unknown>}} */
const page = await import(new URL(files.script ?? "", document.baseURI).href);
if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
await page.default({ module_or_path: files.wasm });
export {};
