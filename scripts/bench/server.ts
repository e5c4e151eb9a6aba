/** Ingest through HTTP on each engine, beside a bare server that is sent the very same requests. */
import { fork } from "node:child_process"
import { once } from "node:events"
import { request } from "node:http"
import { json } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { type Engine, freshDatabase } from "../../test/support/postgres.ts"
import { enrol, newId, startServer } from "../../test/support/server.ts"
import { median, onEachEngine, type Row, timed } from "./measure.ts"
import { textSource } from "./text.ts"

export const BATCH = 100
const BATCHES_PER_ROUND = 60
const ROUNDS = 7
const WARM_UP_ROUNDS = 2
/** No divisor of a batch, so that tasks both begin and go on in each. */
const TURNS_PER_TASK = 15

export async function startBareServer(engine: Engine): Promise<{ url: string; stop: () => Promise<void> }> {
  const database = await freshDatabase(engine)
  const child = fork(new URL("bareServer.ts", import.meta.url), { env: { ALLY_DATABASE_URL: database.url } })
  const [{ port }] = await once(child, "message")
  const stop = async (): Promise<void> => {
    if (child.kill()) await once(child, "exit")
    await database.drop()
  }
  return { url: `http://127.0.0.1:${port}`, stop }
}

/** Not `fetch`, whose own cost would be added to both sides and flatter the ratio. */
export async function postEach(url: string, token: string | undefined, bodies: ReadonlyArray<Buffer>): Promise<void> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  for (const body of bodies) {
    const [response] = await once(request(url, { method: "POST", headers }).end(body), "response")
    const answer = JSON.stringify(await json(response))
    if (answer.match(/"accepted"/g)?.length !== BATCH) throw new Error(`A batch was not stored: ${answer}`)
  }
}

async function* ingestOn(engine: Engine): AsyncGenerator<Row> {
  const [server, bare] = await Promise.all([startServer(engine), startBareServer(engine)])
  try {
    const { text } = textSource()
    const device = await enrol(await server.addUser("author"))
    let [turns, task] = [0, ""]
    const nextTurn = (): ReadonlyArray<object> => {
      if (turns++ % TURNS_PER_TASK === 0) task = newId()
      const turn = { task, turn: newId(), turnOrder: turns }
      return ["prompt", "answer"].map((kind) => device.event({ ...turn, kind, text: text(1024) }))
    }
    const nextBody = (): Buffer =>
      Buffer.from(JSON.stringify(device.batch(Array.from({ length: BATCH / 2 }, nextTurn).flat())))

    const rounds: Array<{ ours: number; searchable: number; theirs: number }> = []
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      const bodies = Array.from({ length: BATCHES_PER_ROUND }, nextBody)
      await device.checkIn()
      const theirs = await timed(() => postEach(bare.url, device.api.token, bodies))
      const ours = await timed(() => postEach(`${server.url}/v1/devices/${device.id}/events`, device.api.token, bodies))
      // Indexing for search follows the last answer, oldest first, and must not slow the bare server's next turn.
      const indexing = await timed(async () => {
        const marker = newId()
        await device.upload(device.event({ text: marker }))
        while ((await device.api.search(marker)).length === 0) await sleep(50)
      })
      if (round >= WARM_UP_ROUNDS) rounds.push({ ours, searchable: ours + indexing, theirs })
    }
    const rate = (side: "ours" | "searchable" | "theirs"): string =>
      `${Math.round((BATCH * BATCHES_PER_ROUND * 1000) / median(rounds.map((round) => round[side])))}/s`
    const row = (what: string, side: "ours" | "searchable", atLeast: number): Row => ({
      what: `${what}, ${engine}`,
      measured: rate(side),
      ratio: median(rounds.map((round) => round.theirs / round[side])),
      against: `bare server, ${rate("theirs")}`,
      goal: { atLeast },
    })
    yield row(`Ingest, events of 1 KB in batches of ${BATCH}`, "ours", 0.5)
    yield row("The same, until all is searchable", "searchable", 0.25)
  } finally {
    await Promise.all([server.stop(), bare.stop()])
  }
}

export const ingest = onEachEngine(ingestOn)
