/** Search through HTTP, on each engine. One reader owns nearly all of the events, and another one in a hundred. */
import { setTimeout as sleep } from "node:timers/promises"
import type { Engine } from "../../test/support/postgres.ts"
import { type Api, enrol, newId, startServer } from "../../test/support/server.ts"
import { againstNode, onEachEngine, type Row, timed } from "./measure.ts"
import { textSource, VOCABULARY } from "./text.ts"

const EVENTS = Number(process.env.BENCH_EVENTS ?? 100_000)
const BATCH = 100
const EVENTS_PER_TASK = 20

const find = async (api: Api, search: string): Promise<number> =>
  (await api.get(`/tasks?${new URLSearchParams({ search })}`)).tasks.length

async function* searchOn(engine: Engine): AsyncGenerator<Row> {
  const server = await startServer(engine)
  try {
    const { random, text, word } = textSource()
    const [large, small] = [await enrol(await server.addUser("large")), await enrol(await server.addUser("small"))]
    // Mostly around 1 KB, from one line up to the odd 60 KB.
    const size = (): number => (random() < 0.002 ? 60_000 : 40 * 100 ** random())
    for (let batch = 0; batch < EVENTS / BATCH; batch++) {
      const device = batch % 100 === 50 ? small : large
      if (batch % 50 === 0) await device.checkIn()
      const tasks = Array.from({ length: BATCH / EVENTS_PER_TASK }, newId)
      const events = tasks.flatMap((task) =>
        Array.from({ length: EVENTS_PER_TASK }, () => device.event({ task, text: text(size()) })),
      )
      const refusal = (await device.upload(...events)).find((result) => result !== "accepted")
      if (refusal !== undefined) throw new Error(`An event was refused: ${refusal}`)
    }
    await large.upload(large.event({ text: "thelastevent" }))
    while ((await find(large.api, "thelastevent")) === 0) await sleep(250)

    const cases = [
      ["common words", large.api, 0, 40],
      ["rare words", large.api, VOCABULARY / 2, VOCABULARY],
      ["common, 1% owner", small.api, 0, 40],
    ] as const
    for (const [words, api, fromRank, toRank] of cases) {
      let hits = 0
      const row = await againstNode(
        `Search ${EVENTS} events, ${words}, ${engine}, p95`,
        EVENTS > 100_000 ? 1.5 : 0.5,
        (round) => {
          // Even rounds ask in English and odd ones in Chinese.
          const rank = 2 * Math.floor((fromRank + random() * (toRank - fromRank)) / 2) + (round % 2)
          return timed(async () => (hits += await find(api, word(rank))))
        },
        { rounds: 41, share: 0.95 },
      )
      if (hits === 0) throw new Error(`No search for ${words} found anything`)
      yield row
    }
  } finally {
    await server.stop()
  }
}

export const search = onEachEngine(searchOn)
