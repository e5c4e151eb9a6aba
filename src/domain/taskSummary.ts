/**
 * A task's title, preview and state, from whichever of its events a reader may see.
 *
 * - The result does not depend on the order in which events arrive.
 * - The latest turn decides the state, and within a turn no prompt undoes an answer or an interruption.
 * - Silence is never taken for success: a turn without an end becomes `stale`.
 */
import type { NonEmptyReadonlyArray } from "effect/Array"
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
type Rank = Mark["rank"]

export const TaskSummary = Schema.Struct({ eventCount: Schema.Number, first: Mark, last: Mark })
export type TaskSummary = typeof TaskSummary.Type

const isBefore = (rank: Rank, other: Rank): boolean => {
  const index = rank.findIndex((part, at) => part !== other[at])
  return (rank[index] ?? 0) < (other[index] ?? 0)
}

export const openingLine = (text: string): string => oneLine(text.trimStart().slice(0, LINE_LIMIT * 4), LINE_LIMIT)

const ends = ({ kind }: PlacedEvent): number => Number(kind !== "prompt")
const asTitle = (event: PlacedEvent): Rank => [ends(event), event.turnOrder, event.position]
const asLatest = (event: PlacedEvent): Rank => [event.turnOrder, ends(event), event.position]

/** Only the winner's line is made, which is most of the work. */
const bestMark = (
  held: Mark | undefined,
  events: NonEmptyReadonlyArray<PlacedEvent>,
  rankOf: (event: PlacedEvent) => Rank,
  beats: (rank: Rank, other: Rank) => boolean,
): Mark => {
  const best = events.reduce((best, event) => (beats(rankOf(event), rankOf(best)) ? event : best))
  const rank = rankOf(best)
  return held === undefined || beats(rank, held.rank) ? { rank, kind: best.kind, line: openingLine(best.text) } : held
}

/** Takes in events that the summary does not hold yet. */
export const summarizeAll = (
  summary: TaskSummary | undefined,
  events: NonEmptyReadonlyArray<PlacedEvent>,
): TaskSummary => ({
  eventCount: (summary?.eventCount ?? 0) + events.length,
  first: bestMark(summary?.first, events, asTitle, isBefore),
  last: bestMark(summary?.last, events, asLatest, (rank, other) => isBefore(other, rank)),
})

export const summarize = (summary: TaskSummary | undefined, event: PlacedEvent): TaskSummary =>
  summarizeAll(summary, [event])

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
