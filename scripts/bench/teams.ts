/** A team's first page of tasks through HTTP, on each engine: two servers take turns, one with ten times the tasks. */
import pg from "pg"
import type { Engine } from "../../test/support/postgres.ts"
import { enrol, newId, type Server, startServer } from "../../test/support/server.ts"
import { makeTeam, shareProject, signUp } from "../../test/support/teams.ts"
import { median, millis, onEachEngine, type Row, timed } from "./measure.ts"

const [FEW, MANY] = [10_000, 100_000]
const BATCH = 100
const [WARM_UP, ROUNDS] = [100, 201]

/** PostgreSQL does this itself within a minute of a bulk load. Until then it may sort a whole team for one page. */
async function gatherStatistics({ database }: Server): Promise<void> {
  const client = new pg.Client(database)
  await client.connect()
  await client.query("ANALYZE").finally(() => client.end())
}

/** Has an author share that many tasks, and gives the way for another member to read the first page. */
async function teamWith(server: Server, tasks: number): Promise<() => Promise<void>> {
  const author = await server.addUser("author")
  const team = await makeTeam(author)
  const [reader, device] = [await signUp(author, team, "reader"), await enrol(author)]
  const shared = await shareProject(device, team)
  for (let batch = 0; batch < tasks / BATCH; batch++) {
    if (batch % 50 === 0) await device.checkIn()
    const results = await device.upload(...Array.from({ length: BATCH }, () => shared({ task: newId() })))
    const refusal = results.find((result) => result !== "accepted")
    if (refusal !== undefined) throw new Error(`An event was refused: ${refusal}`)
  }
  return async () => {
    if ((await reader.get(`/tasks?team=${team}`)).next === null) throw new Error("The first page was not full")
  }
}

async function* firstPageOn(engine: Engine): AsyncGenerator<Row> {
  const [small, large] = [await startServer(engine), await startServer(engine)]
  try {
    const [readMany, readFew] = [await teamWith(large, MANY), await teamWith(small, FEW)]
    if (engine === "postgres") await Promise.all([small, large].map(gatherStatistics))
    const few: Array<number> = []
    const many: Array<number> = []
    for (let round = 0; round < WARM_UP + ROUNDS; round++) {
      few.push(await timed(readFew))
      many.push(await timed(readMany))
    }
    const [time, baseline] = [median(many.slice(WARM_UP)), median(few.slice(WARM_UP))]
    yield {
      what: `A team's first page of ${MANY} tasks, ${engine}`,
      measured: millis(time),
      ratio: time / baseline,
      against: `${FEW} tasks, ${millis(baseline)}`,
      goal: { atMost: 1.5 },
    }
  } finally {
    await Promise.all([small.stop(), large.stop()])
  }
}

export const teams = onEachEngine(firstPageOn)
