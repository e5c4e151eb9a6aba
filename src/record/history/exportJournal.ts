import type { SqlError } from "@effect/sql/SqlError"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { LIMITS } from "../../domain/event.ts"
import { type ExportFormat, exportFormats } from "../../protocol/export.ts"
import { type AmbiguousTask, Journal, type UnknownCursor, type UnknownProject, type UnknownTask } from "../Journal.ts"

export type JournalError = UnknownProject | UnknownTask | AmbiguousTask | UnknownCursor | SqlError

const pages = <Page extends { readonly next: string | null }>(
  read: (cursor: string | undefined) => Effect.Effect<Page, JournalError>,
): Stream.Stream<Page, JournalError> =>
  Stream.paginateEffect<string | undefined, Page, JournalError, never>(undefined, (cursor) =>
    Effect.map(read(cursor), (page) => [page, Option.fromNullable(page.next)]),
  )

/** What `--local` can read, in the server's forms. */
export const exportJournal = (format: ExportFormat): Stream.Stream<string, JournalError, Journal> =>
  Effect.gen(function* () {
    const journal = yield* Journal
    // Listed first: a task that moves up the list during a long export would be missed.
    const ids = yield* pages((cursor) => journal.tasks({ cursor, limit: LIMITS.pageSize })).pipe(
      Stream.mapConcat(({ tasks }) => tasks.map(({ id }) => id)),
      Stream.runCollect,
    )
    return Stream.flatMap(Stream.fromChunk(Chunk.reverse(ids)), (id) =>
      Stream.map(Stream.zipWithIndex(pages((cursor) => journal.events(id, { cursor }))), ([{ task, events }, page]) =>
        events.map((event, at) => exportFormats[format].write({ task, event, opens: page + at === 0 })).join(""),
      ),
    )
  }).pipe(Stream.unwrap)
