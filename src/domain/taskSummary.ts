/**
 * A task's title, preview and state, from whichever of its events a reader may see.
 *
 * - The result does not depend on the order in which events arrive.
 * - The latest turn decides the state, and within a turn no prompt undoes an answer or an interruption.
 * - Silence is never taken for success: a turn without an end becomes `stale`.
 */
import * as Schema from "effect/Schema"
import { EventKind } from "./event.ts"
import { oneLine } from "./text.ts"

export const TaskState = Schema.Literal("working", "turn_finished", "interrupted", "stale")
export type TaskState = typeof TaskState.Type

export const STALE_AFTER_MILLIS = 30 * 60 * 1000

const LINE_LIMIT = 120

export interface PlacedEvent {
  /** The same for all events of a turn, and higher for a later turn. */
  readonly turnOrder: number
  /** From `positionOf`. */
  readonly position: number
  readonly kind: EventKind
  readonly text: string
}

/** Orders events within a turn: as they were captured, except that the opening prompt is first whenever it came. */
export const positionOf = (event: { kind: EventKind; ordinal: number; sourceSeq: number }): number =>
  event.kind === "prompt" && event.ordinal === 0 ? 0 : event.sourceSeq

const Mark = Schema.Struct({ rank: Schema.Array(Schema.Number), kind: EventKind, line: Schema.String })
type Mark = typeof Mark.Type

export const TaskSummary = Schema.Struct({ eventCount: Schema.Number, first: Mark, last: Mark })
export type TaskSummary = typeof TaskSummary.Type

const isBefore = (rank: ReadonlyArray<number>, other: ReadonlyArray<number>): boolean => {
  const index = rank.findIndex((part, at) => part !== other[at])
  return (rank[index] ?? 0) < (other[index] ?? 0)
}

export const openingLine = (text: string): string => oneLine(text.trimStart().slice(0, LINE_LIMIT * 4), LINE_LIMIT)

const mark = ({ kind, text }: PlacedEvent, rank: ReadonlyArray<number>): Mark => ({
  rank,
  kind,
  line: openingLine(text),
})

/** Takes in one event that the summary does not hold yet. */
export const summarize = (summary: TaskSummary | undefined, event: PlacedEvent): TaskSummary => {
  const ends = Number(event.kind !== "prompt")
  const asTitle = [ends, event.turnOrder, event.position]
  const asLatest = [event.turnOrder, ends, event.position]
  return {
    eventCount: (summary?.eventCount ?? 0) + 1,
    first: summary === undefined || isBefore(asTitle, summary.first.rank) ? mark(event, asTitle) : summary.first,
    last: summary === undefined || isBefore(summary.last.rank, asLatest) ? mark(event, asLatest) : summary.last,
  }
}

export interface TaskOutline {
  readonly title: string
  readonly preview: string
  readonly state: TaskState
  readonly eventCount: number
}

/** `silentFor` is the time since the reader's side last received an event of the task. */
export const outlineOf = ({ eventCount, first, last }: TaskSummary, silentFor: number): TaskOutline => {
  const open = silentFor > STALE_AFTER_MILLIS ? "stale" : "working"
  const state = last.kind === "prompt" ? open : last.kind === "answer" ? "turn_finished" : "interrupted"
  return { title: first.line, preview: last.line, state, eventCount }
}
