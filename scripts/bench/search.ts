/** Search through HTTP on each engine, in a team of ten authors and one who wrote nine tenths of its events. */
import { randomUUID } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Engine } from "../../test/support/postgres.ts"
import { type Api, enrol, newId, type Server, startServer } from "../../test/support/server.ts"
import { makeTeam, shareProject, signUp } from "../../test/support/teams.ts"
import { createWorld, type World } from "../../test/support/world.ts"
import { startAppServer } from "./appServer.ts"
import { againstNode, millis, onEachEngine, percentile, type Row, timed } from "./measure.ts"
import { textSource, VOCABULARY } from "./text.ts"

const TASKS_PER_BATCH = 5
const EVENTS_PER_TASK = 20
const PAGE = 50
const RANKS = { common: [0, 40], rare: [VOCABULARY / 2, VOCABULARY] } as const

type Words = keyof typeof RANKS

interface Author {
  readonly device: Awaited<ReturnType<typeof enrol>>
  readonly shared: Awaited<ReturnType<typeof shareProject>>
}

/** The texts of each task of each batch, the same every time. Mostly around 1 KB, from one line to the odd 60 KB. */
function* corpus(events: number): Generator<ReadonlyArray<ReadonlyArray<string>>> {
  const { random, text } = textSource()
  const task = () =>
    Array.from({ length: EVENTS_PER_TASK }, () => text(random() < 0.002 ? 60_000 : 40 * 100 ** random()))
  for (let made = 0; made < events; made += TASKS_PER_BATCH * EVENTS_PER_TASK)
    yield Array.from({ length: TASKS_PER_BATCH }, task)
}

/** Even rounds ask in English and odd ones in Chinese. */
function wordSource(words: Words): (round: number) => string {
  const [{ random, word }, [from, to]] = [textSource(), RANKS[words]]
  return (round) => word(2 * Math.floor((from + random() * (to - from)) / 2) + (round % 2))
}

async function fillTeam(server: Server, events: number): Promise<{ team: string; large: Api; small: Api }> {
  const large = await server.addUser("large")
  const team = await makeTeam(large)
  const authors: Array<Author> = []
  for (let count = 0; count <= 10; count++) {
    const device = await enrol(count === 0 ? large : await signUp(large, team, `small${count}`))
    authors.push({ device, shared: await shareProject(device, team) })
  }
  let batch = 0
  for (const tasks of corpus(events)) {
    const { device, shared } = authors[++batch % 10 === 0 ? 1 + ((batch / 10) % 10) : 0]!
    if (batch % 10 <= 1) await device.checkIn()
    const results = await device.upload(
      ...tasks.flatMap((texts) => {
        const task = newId()
        return texts.map((text) => shared({ task, text }))
      }),
    )
    const refusal = results.find((result) => result !== "accepted")
    if (refusal !== undefined) throw new Error(`An event was refused: ${refusal}`)
  }
  // A search waits until all that it could find is indexed.
  await large.search(newId(), { team })
  return { team, large, small: authors[1]!.device.api }
}

/** Each task as a thread's file in Codex's home. */
function writeRollouts({ codexHome, workspace }: World, events: number): void {
  const folder = join(codexHome, "sessions/2026/01/01")
  mkdirSync(folder, { recursive: true })
  let clock = Date.UTC(2026, 0, 1)
  for (const texts of [...corpus(events)].flat()) {
    const [id, timestamp] = [randomUUID(), new Date((clock += 1000)).toISOString()]
    const line = (type: string, payload: object): string => `${JSON.stringify({ timestamp, type, payload })}\n`
    const meta = {
      id,
      timestamp,
      cwd: workspace,
      originator: "bench",
      cli_version: "0",
      source: "cli",
      model_provider: "scripted",
    }
    const messages = texts.map((message, at) =>
      line("event_msg", { type: at % 2 ? "agent_message" : "user_message", message }),
    )
    const name = `rollout-${timestamp.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`
    writeFileSync(join(folder, name), line("session_meta", meta) + messages.join(""))
  }
}

/** The median time of Codex's `thread/search` over the same texts. */
async function timeCodex(events: number): Promise<Record<Words, number>> {
  const world = await createWorld()
  writeRollouts(world, events)
  const codex = await startAppServer(world)
  const time = async (words: Words): Promise<number> => {
    const [word, times] = [wordSource(words), [] as Array<number>]
    let hits = 0
    for (let round = 0; round < 8; round++) {
      const query = { searchTerm: word(round), limit: PAGE }
      times.push(await timed(async () => (hits += (await codex.request("thread/search", query)).data.length)))
    }
    if (hits === 0) throw new Error(`Codex found nothing for ${words} words`)
    return percentile(times.slice(1), 0.5)
  }
  try {
    return { common: await time("common"), rare: await time("rare") }
  } finally {
    await codex.stop()
    await world.close()
  }
}

async function* searchOn(
  engine: Engine,
  events: number,
  atMost: number,
  codex?: Record<Words, number>,
): AsyncGenerator<Row> {
  const server = await startServer(engine)
  try {
    const { team, large, small } = await fillTeam(server, events)
    const scopes = [
      ["own", large, {}],
      ["own 1%", small, {}],
      ["team", small, { team }],
    ] as const
    for (const [scope, api, query] of scopes) {
      for (const words of ["common", "rare"] as const) {
        const [word, times] = [wordSource(words), [] as Array<number>]
        let hits = 0
        const sample = async (round: number): Promise<number> => {
          times.push(await timed(async () => (hits += (await api.search(word(round), query)).length)))
          return times.at(-1)!
        }
        // A server that people search has long compiled its code.
        for (let round = 0; round < 50; round++) await sample(round)
        const what = `Search ${events}, ${scope}, ${words} words, ${engine}, p95`
        yield await againstNode(what, atMost, sample, { rounds: 101, share: 0.95 })
        if (hits === 0) throw new Error(`No search for ${words} words found anything`)
        if (codex === undefined || scope !== "team") continue
        const [ours, theirs] = [percentile(times.slice(-101), 0.95), codex[words]]
        const against = `Codex's median, ${millis(theirs)}`
        yield { what, measured: millis(ours), ratio: ours / theirs, against, goal: { atMost: 0.5 } }
      }
    }
  } finally {
    await server.stop()
  }
}

export async function* search(): AsyncGenerator<Row> {
  const codex = await timeCodex(100_000)
  yield* onEachEngine((engine) => searchOn(engine, 100_000, 0.5, codex))()
}

export const searchMillion = onEachEngine((engine) => searchOn(engine, 1_000_000, 1.5))
