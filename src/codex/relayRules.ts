/**
 * What a terminal may say about a thread that it does not own.
 *
 * - The list is of what is allowed, so a method that a later Codex adds is refused until it is known to only read.
 * - A thread is recognised under any parameter that names one, in any spelling that Codex accepts.
 */
import * as Predicate from "effect/Predicate"
import { ThreadId } from "../domain/ids.ts"

export const READ_METHODS: ReadonlySet<string> = new Set([
  "thread/read",
  "thread/resume",
  "thread/fork",
  "thread/unsubscribe",
  "thread/turns/list",
  "thread/items/list",
  "thread/items/read",
  "thread/timeline/list",
  "thread/goal/get",
  "thread/queue/list",
  "thread/attachment/list",
  "thread/backgroundTerminals/list",
  "thread/readState/update",
  "thread/list",
  "thread/metadata/list",
  "thread/searchOccurrences",
  "hooks/list",
  "app/list",
  "app/read",
  "app/installed",
  "experimentalFeature/list",
  "mcpServerStatus/list",
])

/** UUIDs are also accepted in capitals, without hyphens, in braces and as URNs. */
const canonical = (id: string): ThreadId =>
  ThreadId.make(
    id
      .toLowerCase()
      .replace(/^urn:uuid:|[{}-]/g, "")
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  )

/** The threads that a request could change. */
export const threadsWrittenBy = (method: string, params: unknown): ReadonlyArray<ThreadId> =>
  READ_METHODS.has(method) || !Predicate.isRecord(params)
    ? []
    : Object.entries(params)
        .flatMap(([name, value]) => (/(thread|conversation)_?ids?$/i.test(name) ? value : []))
        .filter(Predicate.isString)
        .map(canonical)

const DELTA = /^\{"method":"[\w/]+[dD]elta","params":/

/** Tells streamed output by its first bytes, so that most of the traffic is never parsed. */
export const isStreamedOutput = (frame: Buffer): boolean => DELTA.test(frame.toString("latin1", 0, 80))
