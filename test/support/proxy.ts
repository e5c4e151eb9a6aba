// The network between a device and its server: it notes what travels, and can lose, hold or answer an upload.
import { once } from "node:events"
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { buffer } from "node:stream/consumers"

/** `forward` hands the request to the server, and `relay` does that and passes its answer on. */
type Meddler = (upload: {
  forward: () => Promise<IncomingMessage>
  relay: () => Promise<void>
  response: ServerResponse
}) => unknown

export async function startProxy(target: string) {
  const meddlers: Array<Meddler> = []
  const bodies: Array<string> = []

  const server = createServer(async (incoming, response) => {
    const { url = "", method, headers } = incoming
    const body = await buffer(incoming)
    bodies.push(body.toString())
    const forward = () =>
      new Promise<IncomingMessage>((resolve, reject) => {
        request(target + url, { method, headers, agent: false }, resolve)
          .on("error", reject)
          .end(body)
      })
    const relay = () =>
      forward().then(
        (answer) => {
          answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode!, answer.headers))
        },
        () => void response.destroy(),
      )
    const meddler = method === "POST" && url.endsWith("/events") ? meddlers.shift() : undefined
    await (meddler ? meddler({ forward, relay, response }) : relay())
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The bodies of all requests so far. */
    travelled: () => bodies.join("\n"),
    /** Each call takes over one more upload. */
    onNextUpload: (meddler: Meddler) => void meddlers.push(meddler),
    /** Sends later requests to another server. */
    pointAt: (url: string) => void (target = url),
    async close() {
      server.close().closeAllConnections()
      await once(server, "close")
    },
  }
}
