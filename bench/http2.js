// Cloud Storage speaks HTTP/2, with no limit of six requests at once, and a browser uses that only over TLS.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { FOLDER } from "./inputs.js";

/** A front for a stand-in, with a certificate of its own. */
export async function overHttp2(standIn) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(FOLDER, name));
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", key, "-out", cert], { stdio: "ignore" });
  const agent = new Agent({ keepAlive: true });
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert), settings: { maxConcurrentStreams: 100 } }, (asked, response) => {
    const relay = (reply) => {
      const headers = Object.entries(reply.headers).filter(([name]) => !["connection", "keep-alive", "transfer-encoding"].includes(name));
      if (!response.stream.destroyed) reply.pipe(response.writeHead(reply.statusCode, Object.fromEntries(headers)));
    };
    request(standIn.url + asked.url, { agent, headers: { "accept-encoding": "gzip" } }, relay).on("error", () => response.destroy()).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `https://127.0.0.1:${server.address().port}`, close: () => (server.close(), agent.destroy()) };
}
