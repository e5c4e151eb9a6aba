import { X509Certificate } from "node:crypto"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import * as http from "node:http"
import * as https from "node:https"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "vitest"
import { READER_HEADER } from "../../src/protocol/accounts.ts"
import { closing, ownServer } from "../record/syncing.ts"
import { startTask } from "../support/capture.ts"
import { engines } from "../support/postgres.ts"
import { enrol, PASSWORD } from "../support/server.ts"
import { createWorld, eventually } from "../support/world.ts"

/** With a body it is a POST. */
async function ask(url, { body, ...options } = {}) {
  const method = body ? "POST" : "GET"
  const request = (url.startsWith("https") ? https : http).request(url, { method, agent: false, ...options })
  const [response] = await once(request.end(JSON.stringify(body)), "response")
  const certificate = response.socket.getPeerCertificate?.()
  return { status: response.statusCode, headers: response.headers, certificate, text: await text(response) }
}

const cookieFrom = async (url, { headers, ...options }) => {
  const asReader = { [READER_HEADER]: "1", origin: "https://ally.example.com", ...headers }
  const body = { name: "colleague", password: PASSWORD }
  return (await ask(`${url}/v1/browser/sessions`, { ...options, headers: asReader, body })).headers["set-cookie"][0]
}

describe("the way to the server", () => {
  it("follows the manual's recipe for an office, and takes a renewed certificate without a restart", async () => {
    const world = closing(await createWorld())
    const recipe = readFileSync("docs/server.md", "utf8").split("### An office")[1]
    const [names, authority, pair] = [...recipe.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block)
    const here = names.replace("ally.office.internal", "localhost").replace("192.168.1.20", "127.0.0.1")
    const shell = async (block) => expect(await world.run("sh", ["-ec", here + block])).toMatchObject({ code: 0 })
    await shell(authority + pair)
    const [ca, cert, key] = ["ca.pem", "server.pem", "server.key"].map((file) => join(world.workspace, file))

    const mismatched = ["server", "start", "--port", "0", "--tls-cert", cert, "--tls-key", "ca.key"]
    expect(await world.failure(mismatched)).toMatchObject({
      code: "UnusableCertificate",
      message: expect.stringMatching(/^ca.key is not the key/),
    })
    const server = await ownServer("sqlite", ["--tls-cert", cert, "--tls-key", key])
    const stdin = `${PASSWORD}\n`
    await world.json(["server", "add-user", "colleague", "--password-stdin", "--database", server.database], { stdin })
    const trusting = { ca: readFileSync(ca) }
    expect(await cookieFrom(server.url, trusting)).toMatch(/; Secure/)

    const login = ["login", server.url, "--user", "colleague", "--password-stdin"]
    expect((await world.failure(login, { stdin })).message).toContain("NODE_EXTRA_CA_CERTS")
    const env = { NODE_EXTRA_CA_CERTS: ca }
    await world.json(login, { stdin, env })
    await world.json(["record", "enable", "--yes"], { env })
    await world.json(["sync", "enable", "--yes"], { env })
    await world.json(["start", "--detach", "--no-open"], { env })
    await (await startTask(world)).turn("sent by the host")
    await eventually(async () =>
      expect((await world.json(["tasks"], { env })).tasks).toMatchObject([{ eventCount: 2 }]),
    )

    const served = async () => (await ask(`${server.url}/readyz`, trusting)).certificate.fingerprint256
    const first = await served()
    writeFileSync(cert, "half written")
    await eventually(() => server.log().includes("keeping the last certificate"))
    expect(await served()).toBe(first)
    await shell(pair)
    await eventually(async () => (await served()) === new X509Certificate(readFileSync(cert)).fingerprint256)
  })

  it("refuses to start where passwords would travel in the clear, or with half a setting", async () => {
    const world = closing(await createWorld())
    const refusal = async (...flags) => (await world.failure(["server", "start", "--port", "0", ...flags])).message
    expect(await refusal("--host", "0.0.0.0")).toContain("unencrypted")
    expect(await refusal("--tls-cert", "server.pem")).toContain("go together")
    expect(await refusal("--trusted-proxy", "0.0.0.0/0")).toContain("--trusted-proxy must be")
  })

  it("believes only its proxy about address and scheme, and serves nobody who came in the clear", async () => {
    const server = await ownServer("sqlite", ["--trusted-proxy", "10.1.0.0/16，127.0.0.1", "--drain", "0"])
    await server.addUser("colleague")
    const from = (client, scheme = "https") => ({ "x-forwarded-for": client, "x-forwarded-proto": scheme })
    expect(await cookieFrom(server.url, { headers: from("192.0.2.1") })).toMatch(/; Secure/)
    for (const headers of [from("192.0.2.1", "http"), { "x-forwarded-for": "127.0.0.1, 192.0.2.1" }]) {
      expect(await ask(`${server.url}/`, { headers })).toMatchObject({
        status: 400,
        text: expect.stringContaining("Use https"),
      })
      expect(await ask(`${server.url}/readyz`, { headers })).toMatchObject({ status: 200 })
    }

    const guess = async (url, headers) =>
      (await ask(`${url}/v1/sessions`, { headers, body: { name: "colleague", password: "a wrong guess" } })).status
    const eleven = async (each) => (await Promise.all(Array.from({ length: 11 }, (_, n) => each(n)))).toSorted()
    const cutOff = [...Array(10).fill(401), 429]
    expect(await eleven((n) => guess(server.url, from(`198.51.100.${n}, 192.0.2.1:${4000 + n}, 10.1.2.3`)))).toEqual(
      cutOff,
    )
    expect(await guess(server.url, from("192.0.2.2"))).toBe(401)

    const other = await ownServer({ url: server.database }, ["--trusted-proxy", "10.1.0.0/16", "--drain", "0"])
    expect(await eleven((n) => guess(other.url, from(`198.51.100.${n}`)))).toEqual(cutOff)
  })
})

describe.each(engines)("stopping the server on %s", (engine) => {
  it("is not ready first, then ends its streams, finishes an upload in flight and exits 0", async () => {
    const server = await ownServer(engine, ["--drain", "2"])
    const colleague = await server.addUser("colleague")
    const [laptop, stream] = [await enrol(colleague), await colleague.stream()]
    const body = JSON.stringify(laptop.batch([laptop.event()]))
    const headers = {
      authorization: `Bearer ${colleague.token}`,
      "content-length": body.length,
      expect: "100-continue",
    }
    const upload = http.request(`${server.url}/v1/devices/${laptop.id}/events`, { method: "POST", headers })
    await once(upload, "continue")

    const exited = server.halt()
    await eventually(async () => (await ask(`${server.url}/readyz`)).status === 503)
    await stream.closed
    expect(stream.events.map(({ event }) => event)).not.toContain("ended")
    await expect(ask(`${server.url}/healthz`)).rejects.toThrow("ECONNREFUSED")
    const [answer] = await once(upload.end(body), "response")
    expect(JSON.parse(await text(answer)).results).toMatchObject([{ status: "accepted" }])
    expect(await exited).toBe(0)
    await eventually(() => server.log().includes('"message":"stopped","requestsCutOff":0'))
  })
})
