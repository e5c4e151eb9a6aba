// Codex holds `flock` on one file per loaded thread. Whoever holds it is that thread's only possible writer.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type BigIntStats, readdirSync, statSync } from "node:fs"
import { basename, join } from "node:path"
import { ask, executableOf, isLinux, readProc, terminate } from "./processTable.ts"

export class WriterNotEnded extends Schema.TaggedError<WriterNotEnded>()("WriterNotEnded", {
  /** The process that holds the thread now. */
  pid: Schema.Number,
  reason: Schema.Literal("NotCodex", "StillHeld"),
}) {}

const stat = Option.liftThrowable((path: string): BigIntStats => statSync(path, { bigint: true }))
const descriptorsOf = Option.liftThrowable((pid: string): Array<string> => readdirSync(`/proc/${pid}/fd`))

const hasOpen = (pid: string, file: BigIntStats): boolean =>
  Option.getOrElse(descriptorsOf(pid), () => []).some((descriptor) =>
    Option.exists(stat(`/proc/${pid}/fd/${descriptor}`), ({ dev, ino }) => dev === file.dev && ino === file.ino),
  )

// The device in /proc/locks differs from stat's on btrfs and overlays, so the holder's open files settle the match.
const holderInProc = (path: string): Option.Option<number> =>
  Option.flatMap(stat(path), (file) =>
    Arr.findFirst(
      readProc("locks").matchAll(/^\d+: FLOCK +\w+ +WRITE +(\d+) +\w+:\w+:(\d+) /gm),
      ([, pid = "", inode]) =>
        inode === String(file.ino) && hasOpen(pid, file) ? Option.some(Number(pid)) : Option.none(),
    ),
  )

// `lsof` on macOS lists who has the file open, not who locked it, so more than one answer names nobody.
const holderInLsof = (path: string): Effect.Effect<Option.Option<number>> =>
  Effect.map(ask("lsof", "-t", "--", path), (pid) => (/^\d+$/.test(pid) ? Option.some(Number(pid)) : Option.none()))

/** The id of the process that has the thread loaded, if any. */
export const findWriter = (home: string, threadId: string): Effect.Effect<Option.Option<number>> => {
  const path = join(home, "thread-writer-locks", `${threadId}.lock`)
  return isLinux ? Effect.sync(() => holderInProc(path)) : holderInLsof(path)
}

/** Ends the Codex process that holds the thread, and no other, and returns once the thread is free. */
export const endWriter: (home: string, threadId: string) => Effect.Effect<void, WriterNotEnded> = Effect.fn(
  "endWriter",
)(function* (home: string, threadId: string) {
  const writer = findWriter(home, threadId)
  const pid = Option.getOrUndefined(yield* writer)
  if (pid === undefined) return
  const isCodex = basename(yield* executableOf(pid)).startsWith("codex")
  const released = Effect.map(writer, (holder) => !Option.contains(holder, pid))
  if (isCodex) yield* terminate(pid, released)
  const holder = yield* writer
  if (Option.isSome(holder)) {
    return yield* new WriterNotEnded({ pid: holder.value, reason: isCodex ? "StillHeld" : "NotCodex" })
  }
})
