/** All that a reader sees, in bounded pieces. Tasks go by id, an order that no upload changes meanwhile. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { TaskId } from "../../domain/recordIds.ts"
import type { Exported } from "../../protocol/export.ts"
import type { Task } from "../../protocol/reads.ts"
import { rowsOf } from "../../sql/rows.ts"
import { selectEventsAt, selectTasks } from "./reads.ts"
import type { Visibility } from "./Visibility.ts"

const TASKS_AT_ONCE = 100
const PIECE = { events: 200, bytes: 256 * 1024 }

const placeRows = rowsOf(Schema.Struct({ task: TaskId, turn: Schema.String, pk: Schema.Number, bytes: Schema.Number }))

interface Place {
  readonly task: Task
  readonly pk: number
  readonly turn: number
  readonly opens: boolean
}

/** Sorted and sized without their text. */
const piecesOf = Effect.fnUntraced(function* (view: Visibility, tasks: ReadonlyArray<Task>) {
  const byId = new Map(tasks.map((task) => [task.id, task]))
  const rows = yield* placeRows(
    view.selectEvents(
      view.part`l.task, e.turn, e.pk, e.bytes`,
      view.part`WHERE l.task IN ${view.list([...byId.keys()])} ORDER BY l.task, e.turn_order, e.turn, e.position, e.pk`,
    ),
  )
  const pieces: Array<Array<Place>> = []
  let [turn, bytes] = [0, Infinity]
  for (const [at, row] of rows.entries()) {
    const [task, opens] = [byId.get(row.task), row.task !== rows[at - 1]?.task]
    turn = opens ? 1 : turn + Number(row.turn !== rows[at - 1]?.turn)
    if ((bytes += row.bytes) > PIECE.bytes || pieces.at(-1)?.length === PIECE.events) {
      pieces.push([])
      bytes = row.bytes
    }
    if (task) pieces.at(-1)?.push({ task, pk: row.pk, turn, opens })
  }
  return pieces
})

const readPiece = Effect.fnUntraced(function* (view: Visibility, places: ReadonlyArray<Place>) {
  const tasks = [...new Set(places.map(({ task }) => task.id))]
  const events = yield* selectEventsAt(view, tasks, new Map(places.map(({ pk, turn }) => [pk, turn])))
  return places.flatMap(({ task, pk, opens }): ReadonlyArray<Exported> => {
    const event = events.get(pk)
    return event ? [{ task, event, opens }] : []
  })
})

/** Each piece passes the predicate as it is read, so what is revoked meanwhile is left out. */
export const exportAll = (view: Visibility): Stream.Stream<ReadonlyArray<Exported>, SqlError> =>
  Stream.paginateChunkEffect("", (after: string) =>
    Effect.gen(function* () {
      const rows = yield* selectTasks(view, view.part`WHERE l.task > ${after} ORDER BY l.task LIMIT ${TASKS_AT_ONCE}`)
      const tasks = rows.map(({ task }) => task)
      const pieces = tasks.length === 0 ? [] : yield* piecesOf(view, tasks)
      return [Chunk.unsafeFromArray(pieces), Option.map(Arr.last(tasks), ({ id }): string => id)] as const
    }),
  ).pipe(Stream.mapEffect((places) => readPiece(view, places)))
