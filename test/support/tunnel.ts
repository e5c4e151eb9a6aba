// What can stand between Ally and a loopback stand-in: TLS, and proxies that tunnel to that one address.
import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import * as http from "node:http"
import { type AddressInfo, connect, createServer, type Server } from "node:net"
import { join } from "node:path"
import { type Duplex, pipeline } from "node:stream"
import * as tls from "node:tls"
import { onTestFinished } from "vitest"

async function listen(server: Server) {
  onTestFinished(() => void server.close())
  await once(server.listen(0, "127.0.0.1"), "listening")
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

const splice = (client: Duplex, url: string) =>
  pipeline(client, connect(Number(new URL(url).port), "127.0.0.1"), client, () => {})

/** An https:// address for `target`, and the variable that makes Node trust it. */
export async function startTls(target: string, folder: string) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")]
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in -addext subjectAltName=IP:127.0.0.1"
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" })
  const server = tls.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (each) => splice(each, target))
  let connections = 0
  server.on("connection", () => connections++)
  return { url: `https://${await listen(server)}`, connections: () => connections, env: { NODE_EXTRA_CA_CERTS: cert } }
}

export async function startTunnel(target: string) {
  const asked: Array<string> = []
  const server = http.createServer((request, response) => {
    asked.push(request.url!)
    response.writeHead(405).end()
  })
  server.on("connect", (request, client) => {
    asked.push(request.url!)
    client.write("HTTP/1.1 200 OK\r\n\r\n")
    splice(client, target)
  })
  const socks = createServer(async (client) => {
    await once(client, "data")
    client.write(Buffer.from([5, 0]))
    await once(client, "data")
    asked.push("socks")
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    splice(client, target)
  })
  const address = await listen(server)
  return { address, url: `http://${address}`, socksUrl: `socks5://${await listen(socks)}`, asked }
}
