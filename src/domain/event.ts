import * as Schema from "effect/Schema"
import type { TaskId, TurnKey } from "./recordIds.ts"

/** Nothing else is ever captured. */
export const EventKind = Schema.Literal("prompt", "answer", "interrupt")
export type EventKind = typeof EventKind.Type

/** A steered prompt or a second answer in a turn takes the next ordinal, from 0. */
export interface Slot {
  readonly task: TaskId
  readonly turn: TurnKey
  readonly kind: EventKind
  readonly ordinal: number
}

export const LIMITS = {
  textCharacters: 65_536,
  textBytes: 256 * 1024,
  batchEvents: 100,
  batchBytes: 1024 * 1024,
  pageSize: 200,
  nameCharacters: 200,
  leaseMillis: 120_000,
} as const

/** Text as both database engines store it unchanged: no NUL and no lone surrogate. */
export const storable = (text: string): string => text.toWellFormed().replaceAll("\0", "\ufffd")

/** A character takes at most four bytes, so text within the limit of characters is within that of bytes. */
export const cutToLimit = (text: string): { readonly text: string; readonly cut: boolean } => {
  let end = 0
  if (text.length <= LIMITS.textCharacters) return { text, cut: false }
  for (let count = 0; count < LIMITS.textCharacters && end < text.length; count++) {
    end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1
  }
  return { text: text.slice(0, end), cut: end < text.length }
}
