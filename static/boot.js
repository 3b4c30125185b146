// Starts the page. Trunk puts the hashed names of its files on this script's tag.

/** @type {DOMStringMap} */
const files = document.getElementById("boot")?.dataset ?? {};

/** @type {{default: (options: {module_or_path: string | undefined}) => Promise<unknown>}} */
const page = await import(new URL(files.script ?? "", document.baseURI).href);
await page.default({ module_or_path: files.wasm });
export {};
