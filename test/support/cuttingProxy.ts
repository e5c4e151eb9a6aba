// A proxy that ends an export cleanly wherever it is told to, as Caddy 2.6 does when the server behind it dies.
import { once } from "node:events"
import { createServer, request } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"

export async function startCuttingProxy(target: string) {
  let cut = (body: string) => body
  const server = createServer((incoming, response) => {
    const { url = "", method, headers } = incoming
    const forwarded = request(target + url, { method, headers, agent: false }, async (answer) => {
      response.writeHead(answer.statusCode!, answer.headers)
      if (url.startsWith("/v1/export")) response.end(cut(await text(answer)))
      else answer.on("error", () => response.end()).pipe(response)
    })
    incoming.pipe(forwarded.on("error", () => response.destroy()))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** From now on, only what `keep` leaves of an export is passed on. */
    cutExports: (keep: typeof cut) => void (cut = keep),
    async close() {
      server.close().closeAllConnections()
      await once(server, "close")
    },
  }
}
