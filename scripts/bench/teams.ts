/** Pages and polls through HTTP, on each engine: two servers take turns, one with ten times the tasks. */
import type { Engine } from "../../test/support/postgres.ts"
import { type Api, enrol, newId, type Server, startServer } from "../../test/support/server.ts"
import { makeTeam, shareProject, signUp } from "../../test/support/teams.ts"
import { median, millis, onEachEngine, type Row, timed } from "./measure.ts"

const [FEW, MANY] = [10_000, 100_000]
const BATCH = 100
const PAGE = 50
const [WARM_UP, ROUNDS] = [30, 101]

type Reads = Map<string, () => Promise<void>>

/** Has an author share that many tasks, and gives the ways for them and for another member to read those. */
async function readsOf(server: Server, tasks: number): Promise<Reads> {
  const author = await server.addUser("author")
  const team = await makeTeam(author)
  const [member, device] = [await signUp(author, team, "reader"), await enrol(author)]
  const shared = await shareProject(device, team)
  const upload = async (count: number): Promise<void> => {
    const results = await device.upload(...Array.from({ length: count }, () => shared({ task: newId() })))
    const refusal = results.find((result) => result !== "accepted")
    if (refusal !== undefined) throw new Error(`An event was refused: ${refusal}`)
  }
  const scopes: ReadonlyArray<[string, Api, string]> = [
    ["own", author, ""],
    ["team", member, `team=${team}&`],
  ]
  const firstPages = () => Promise.all(scopes.map(([, api, query]) => api.get(`/tasks?${query}`)))

  // The second page of the oldest tasks stays the last page, however many come after them.
  await upload(2 * PAGE)
  const oldest = await firstPages()
  for (let batch = 1; batch < tasks / BATCH; batch++) {
    if (batch % 50 === 0) await device.checkIn()
    await upload(BATCH)
  }
  const newest = await firstPages()
  await upload(PAGE)

  const reads: Reads = new Map()
  scopes.forEach(([scope, api, query], at) => {
    const add = (what: string, path: string, list: string) =>
      reads.set(`${what}, ${scope}`, async () => {
        if ((await api.get(path))[list].length !== PAGE) throw new Error(`${what} was not full`)
      })
    add("First page", `/tasks?${query}`, "tasks")
    add("Last page", `/tasks?${query}cursor=${oldest[at].next}`, "tasks")
    add("Change poll", `/changes?${query}cursor=${newest[at].changes}`, "changes")
  })
  return reads
}

async function* pagesOn(engine: Engine): AsyncGenerator<Row> {
  const [small, large] = [await startServer(engine), await startServer(engine)]
  try {
    const [ofMany, ofFew] = [await readsOf(large, MANY), await readsOf(small, FEW)]
    for (const [what, readMany] of ofMany) {
      const few: Array<number> = []
      const many: Array<number> = []
      for (let round = 0; round < WARM_UP + ROUNDS; round++) {
        few.push(await timed(ofFew.get(what)!))
        many.push(await timed(readMany))
      }
      const [time, baseline] = [median(many.slice(WARM_UP)), median(few.slice(WARM_UP))]
      yield {
        what: `${what}, ${MANY} tasks, ${engine}`,
        measured: millis(time),
        ratio: time / baseline,
        against: `${FEW} tasks, ${millis(baseline)}`,
        goal: { atMost: 1.5 },
      }
    }
  } finally {
    await Promise.all([small.stop(), large.stop()])
  }
}

export const teams = onEachEngine(pagesOn)
