// The capture services on a world's ALLY_HOME, opened afresh for each use, as a command would.
import * as SqlClient from "@effect/sql/SqlClient"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedThreads from "../../src/programs/managedThreads.ts"
import * as Collector from "../../src/record/Collector.ts"
import * as Journal from "../../src/record/Journal.ts"
import * as Spool from "../../src/record/Spool.ts"
import * as LocalDatabase from "../../src/sql/LocalDatabase.ts"

const layer = Layer.merge(Collector.layer, Journal.layer).pipe(
  Layer.provideMerge(Layer.merge(Spool.layer, ManagedThreads.layer)),
  Layer.provideMerge(LocalDatabase.layer),
)
const services = Effect.all({
  sql: SqlClient.SqlClient,
  spool: Spool.Spool,
  collector: Collector.Collector,
  journal: Journal.Journal,
})

export function local(world) {
  const use = <A>(work: (all: Effect.Effect.Success<typeof services>) => Effect.Effect<A, unknown>) =>
    Effect.flatMap(services, work).pipe(
      Effect.provide(layer),
      Effect.withConfigProvider(ConfigProvider.fromJson(world.env)),
      Effect.runPromise,
    )
  const drained: typeof use = (work) => use((all) => Effect.zipRight(all.collector.drain, work(all)))
  return {
    use,
    drained,
    tasks: async (query = {}) => (await drained(({ journal }) => journal.tasks(query))).tasks,
    said: async (id) =>
      (await drained(({ journal }) => journal.events(id, {}))).events.map((e) => `${e.turn} ${e.kind} ${e.text}`),
    rows: (query) => drained(({ sql }) => sql.unsafe(query)),
    change: (...statements) =>
      use(({ sql, spool }) => spool.changePolicy(Effect.forEach(statements, (each) => sql.unsafe(each)))),
  }
}
