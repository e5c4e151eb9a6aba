import { once } from "node:events"
import { createServer, request } from "node:http"
import { pipeline } from "node:stream"
import { buffer } from "node:stream/consumers"
import { describe, expect, it } from "vitest"
import { closing, ownServer } from "../record/syncing.ts"
import { signedInDevice, syncingDevice } from "../support/devices.ts"
import { administer, engines } from "../support/postgres.ts"
import { apiCaller } from "../support/server.ts"
import { eventually } from "../support/world.ts"

/** Sends each request to the next replica, and passes over one that refuses the connection. */
async function roundRobin(replicas) {
  const served = []
  let turn = 0
  const server = createServer(async (incoming, response) => {
    const { url, method, headers } = incoming
    const body = await buffer(incoming)
    const forward = (replica = replicas[turn++ % replicas.length]) =>
      request(replica.url + url, { method, headers, agent: false }, (answer) => {
        served.push({ replica, url })
        pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {})
      })
        .on("error", ({ code }) => (code === "ECONNREFUSED" ? forward() : response.destroy()))
        .end(body)
    forward()
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    served,
    close: () => server.close().closeAllConnections(),
  }
}

describe.each(engines.filter((engine) => engine === "postgres"))("replicas on one %s", (engine) => {
  const twoReplicas = async () => {
    const first = await ownServer(engine)
    const replicas = [first, await ownServer({ url: first.database })]
    return { replicas, balancer: closing(await roundRobin(replicas)) }
  }

  it("serve the CLI in turn, and a follower misses nothing when its replica stops", async () => {
    const { replicas, balancer } = await twoReplicas()
    await replicas[0].addUser("colleague")
    const laptop = closing(await syncingDevice(balancer, "colleague"))
    const desk = closing(await signedInDevice(balancer, "colleague"))
    const work = async (prompt) => {
      await (await laptop.startTask()).turn(prompt)
      await laptop.sync()
    }
    const watching = desk.allyTerminal(["tasks", "--follow"])
    const streams = () => balancer.served.filter(({ url }) => url.startsWith("/v1/stream"))
    await eventually(() => streams().length === 1)
    await work("first")
    await work("second")
    await watching.waitFor("echo: second")

    const { next } = await desk.json(["tasks", "--limit", "1"])
    for (const _ of replicas) expect(await desk.titles("--limit", "1", "--cursor", next)).toEqual(["first"])
    expect(new Set(balancer.served.map(({ replica }) => replica)).size).toBe(2)

    expect(await streams()[0].replica.halt()).toBe(0)
    await work("third")
    await watching.waitFor("echo: third")
    await eventually(() => streams().at(-1).replica !== streams()[0].replica)
    expect(await desk.titles()).toEqual(["third", "second", "first"])
  })

  it("share one count of wrong passwords, and are alive but not ready without the database", async () => {
    const { replicas, balancer } = await twoReplicas()
    const guess = () =>
      apiCaller(balancer.url).send("POST", "/sessions", { name: "colleague", password: "a wrong guess" })
    const statuses = (await Promise.all(Array.from({ length: 14 }, guess))).map(({ status }) => status)
    expect(statuses.toSorted()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)])

    const probe = async (path) => (await fetch(replicas[0].url + path)).status
    const name = new URL(replicas[0].database).pathname.slice(1)
    await administer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`)
    await administer(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`)
    await eventually(async () => (await probe("/readyz")) === 503)
    expect(await probe("/healthz")).toBe(200)
    await administer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`)
    await eventually(async () => (await probe("/readyz")) === 200)
  })
})
