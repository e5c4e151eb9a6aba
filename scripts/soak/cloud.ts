/** Two replicas on a PostgreSQL of their own, and the bad network that leads to them. */
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { createServer, type IncomingMessage, request } from "node:http"
import type { AddressInfo } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { buffer } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { eventually } from "../../test/support/eventually.ts"
import { startPostgres } from "../../test/support/postgres.ts"
import { type Server, startServer } from "../../test/support/server.ts"
import { isAlive } from "../../test/support/world.ts"
import { wanderingClock } from "./clocks.ts"
import { now, PATIENCE, type Run } from "./Run.ts"

const MISHAPS = ["request dropped", "request delayed", "request repeated", "ack dropped", "ack delayed"] as const

export type Cloud = Awaited<ReturnType<typeof startCloud>>

export async function startCloud(run: Run) {
  const postgres = await startPostgres()
  run.atEnd(postgres.stop)
  const clocks = [0, 1].map((index) => {
    const folder = mkdtempSync(join(tmpdir(), "ally-replica-"))
    run.atEnd(() => rmSync(folder, { recursive: true }))
    return wanderingClock(run, `replica ${index}`, folder)
  })
  const replicas: Array<Server | undefined> = []
  const launch = async (index: number) => (replicas[index] = await startServer(postgres, [], clocks[index].env))
  run.atEnd(() => Promise.all(replicas.map((replica) => replica?.kill())))
  const first = await launch(0)
  await launch(1)

  let turn = 0
  const nextUrl = () => {
    const living = replicas.filter((replica) => replica !== undefined)
    if (living.length === 0) throw new Error("No replica runs")
    return living[turn++ % living.length].url
  }

  async function forward({ url, method, headers }: IncomingMessage, body: Buffer) {
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request(nextUrl() + url, { method, headers, agent: false }, resolve)
        .on("error", reject)
        .end(body)
    })
    const content = await buffer(answer)
    if (answer.statusCode === 200 && url!.endsWith("/events")) {
      const { events } = JSON.parse(body.toString())
      for (const [index, { status }] of JSON.parse(content.toString()).results.entries()) {
        if (status !== "rejected") run.history.acks.push({ text: events[index].text, at: now() })
      }
    }
    return { answer, content }
  }

  /** A load balancer that mistreats this share of its requests. */
  async function network(name: string, odds: number) {
    const dice = run.dice(`network of ${name}`)
    const server = createServer(async (incoming, response) => {
      const mishap = dice.strikes(odds) ? dice.pick(MISHAPS) : undefined
      const delay = 100 + dice.upTo(1500)
      try {
        const body = await buffer(incoming)
        if (mishap === "request dropped") return run.count(`sync ${mishap}`)
        if (mishap === "request delayed") await sleep(delay)
        const { answer, content } = await forward(incoming, body)
        if (mishap === "request repeated") {
          const again = sleep(3 * delay).then(() => forward(incoming, body))
          run.fork(
            name,
            again.then(() => run.count(`sync ${mishap}`)).catch(() => {}),
          )
        } else if (mishap !== undefined) run.count(`sync ${mishap}`)
        if (mishap === "ack delayed") await sleep(delay)
        if (mishap !== "ack dropped") response.writeHead(answer.statusCode!, answer.headers).end(content)
      } catch {
        // The replica or the caller has died, and the other end sees its connection cut.
      } finally {
        if (!response.writableEnded) response.destroy()
      }
    })
    await once(server.listen(0, "127.0.0.1"), "listening")
    run.atEnd(() => server.close().closeAllConnections())
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server }
  }

  function storm() {
    for (const index of [0, 1]) {
      clocks[index].wander()
      run.killEvery(8000, `killer of replica ${index}`, async () => {
        const replica = replicas[index]!
        replicas[index] = undefined
        if (!isAlive(replica.pid()!)) throw new Error(`A replica ended by itself:\n${replica.log().slice(-2000)}`)
        await replica.kill()
        run.count("replica killed")
        // It does not start while the database is down.
        await eventually(() => launch(index), PATIENCE)
      })
    }
    run.killEvery(20_000, "killer of the database", async () => {
      await postgres.crash()
      run.count("database crashed")
    })
  }

  return { addUser: first.addUser, network, storm }
}
