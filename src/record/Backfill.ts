import * as FileSystem from "@effect/platform/FileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import type { HooksError } from "../codex/hooks.ts"
import type { CodexThread } from "../codex/protocol.ts"
import { Collector } from "./Collector.ts"
import type { Skip } from "./capture/journalHistory.ts"
import { Recording } from "./Recording.ts"
import type { SpoolUnusable } from "./Spool.ts"

export interface Survey {
  /** Each with its threads, least recently used first. */
  readonly homes: ReadonlyArray<{ readonly path: string; readonly threads: ReadonlyArray<CodexThread> }>
  readonly ofAllHomes: boolean
}

export interface Damaged {
  /** Codex's id. */
  readonly thread: string
  readonly home: string
  readonly reason: string
}

export interface BackfillReport {
  /** Those that gained events. */
  readonly tasks: number
  readonly events: number
  /** Threads, by why none of them was copied. */
  readonly skipped: Readonly<Record<Skip | "damaged" | "nothingNew", number>>
  readonly damaged: ReadonlyArray<Damaged>
}

type BackfillError = HooksError | SpoolUnusable | SqlError | ConfigError

/** Copies what Codex remembers into the journal. It uploads nothing. */
export class Backfill extends Context.Tag("ally/Backfill")<
  Backfill,
  {
    /** Lists the threads of one Codex home, or of them all, archived ones too. It asks for no thread's turns. */
    readonly survey: (only?: string) => Effect.Effect<Survey, BackfillError>
    /** Copies each thread whole or not at all, so it can be run again after any end. */
    readonly copy: (
      survey: Survey,
      onProgress: (threadsDone: number) => Effect.Effect<void>,
    ) => Effect.Effect<BackfillReport, BackfillError>
  }
>() {}

/** Every record command builds this service, and only one needs these. */
const tools = Effect.promise(async () => ({
  ...(await import("../codex/history.ts")),
  ...(await import("../codex/temporaryServer.ts")),
  ...(await import("../codex/threads.ts")),
  ...(await import("./capture/journalHistory.ts")),
}))

type Needs = SqlClient.SqlClient | Collector | Recording | CodexExecutable | FileSystem.FileSystem

export const make: Effect.Effect<Backfill["Type"], never, Needs> = Effect.gen(function* () {
  const [sql, collector, recording] = yield* Effect.all([SqlClient.SqlClient, Collector, Recording])
  const fs = yield* FileSystem.FileSystem
  const onMachine = Effect.provide(yield* Effect.context<CodexExecutable | FileSystem.FileSystem>())

  const surveyHome = Effect.fnUntraced(function* (path: string) {
    const { codexIn, listThreads } = yield* tools
    const codex = yield* codexIn(path)
    const all = [...(yield* listThreads(codex, null)), ...(yield* listThreads(codex, null, { archived: true }))]
    const threads = all.filter(({ ephemeral, parentThreadId }) => !ephemeral && !parentThreadId)
    return { path, threads: threads.toReversed().toSorted((a, b) => a.updatedAt - b.updatedAt) }
  }, Effect.scoped)

  const survey = Effect.fn("Backfill.survey")(function* (only?: string) {
    const paths = only === undefined ? (yield* recording.homes).map(({ path }) => path) : Arr.of(only)
    const homes = yield* Effect.forEach(yield* Effect.filter(paths, (path) => fs.exists(path)), surveyHome)
    return { homes, ofAllHomes: only === undefined }
  }, onMachine)

  const copy: Backfill["Type"]["copy"] = Effect.fn("Backfill.copy")(function* ({ homes, ofAllHomes }, onProgress) {
    const { codexIn, pastEvents, journalHistory } = yield* tools
    const skipped = { nothingNew: 0, excluded: 0, deleted: 0, otherAccount: 0 }
    const damaged: Array<Damaged> = []
    let [tasks, events, done] = [0, 0, 0]

    const copyHome = Effect.fnUntraced(function* ({ path, threads }: Survey["homes"][number]) {
      const codex = yield* codexIn(path)
      for (const thread of threads) {
        const past = yield* Effect.either(pastEvents(codex, thread.id))
        if (Either.isRight(past)) {
          // A hook runs before Codex writes its history, so whatever was just read of a live thread is in the spool.
          yield* collector.drain
          const added = yield* sql.withTransaction(journalHistory(sql, thread, past.right))
          if (typeof added === "string" || added === 0) skipped[added || "nothingNew"]++
          else [tasks, events] = [tasks + 1, events + added]
        } else if (past.left._tag === "CodexUnreachable") return yield* past.left
        else damaged.push({ thread: thread.id, home: path, reason: past.left.reason })
        yield* onProgress(++done)
      }
    }, Effect.scoped)

    for (const home of homes) if (home.threads.length > 0) yield* copyHome(home)
    // Whatever a hook's bad file held has now been read from Codex.
    if (ofAllHomes && damaged.length === 0) yield* sql`DELETE FROM spool_losses`
    return { tasks, events, skipped: { ...skipped, damaged: damaged.length }, damaged }
  }, onMachine)

  return { survey, copy }
})

export const layer: Layer.Layer<Backfill, never, Needs> = Layer.effect(Backfill, make)
