import { hash, randomBytes, timingSafeEqual } from "node:crypto"
import type { Slot } from "./event.ts"
import { EventId, TaskId, TurnKey } from "./recordIds.ts"

/** 128 bits, in hex. */
export const digest = (text: string): string => hash("sha256", text).slice(0, 32)

/** Compares in constant time. */
export const sameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"))

export const randomId = (): string => randomBytes(16).toString("hex")

export const taskIdOf = (codexThreadId: string): TaskId => TaskId.make(digest(`ally task ${codexThreadId}`), true)

export const turnKeyOf = (codexTurnId: string): TurnKey => TurnKey.make(digest(`ally turn ${codexTurnId}`), true)

/** An id stands for its slot, so the same event captured or imported twice is recognised anywhere. */
export const eventIdOf = ({ task, turn, kind, ordinal }: Slot): EventId =>
  EventId.make(digest(`${task} ${turn} ${kind} ${ordinal}`), true)
