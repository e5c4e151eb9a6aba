/** What has become of the files that a running host was started from. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { closeSync, openSync, readSync } from "node:fs"
import { join } from "node:path"
import { capture } from "../codex/subprocess.ts"

export type Install = "same" | "upgraded" | "removed"

/** The build begins the bundle with a hash of its code. */
const buildOnDisk = Option.liftThrowable((): string => {
  const [file, head] = [openSync(join(__dirname, "bundle.cjs"), "r"), Buffer.alloc("// 0123456789abcdef".length)]
  try {
    return head.toString("latin1", 0, readSync(file, head))
  } finally {
    closeSync(file)
  }
})

/** Gives an effect that compares the install with how it is now. */
export const rememberInstall: Effect.Effect<Effect.Effect<Install>> = Effect.sync(() => {
  const started = Option.getOrUndefined(buildOnDisk())
  return Effect.sync(() => {
    const build = Option.getOrUndefined(buildOnDisk())
    return build === started ? "same" : build === undefined ? "removed" : "upgraded"
  })
})

// npm puts the files in place minutes before it has compiled SQLite for them.
const newBuildRuns = capture(process.execPath, [__filename, "assistant", "list"]).pipe(
  Effect.match({ onSuccess: ({ succeeded }) => succeeded, onFailure: () => false }),
)

// An hour, as for the hooks: an upgrade also takes the files away for a while.
const LOOKS_UNTIL_REMOVED = 120

/** Completes once the host is `idle`, and its install has been replaced by one that runs or is gone for good. */
export const superseded = (
  install: Effect.Effect<Install>,
  idle: Effect.Effect<boolean>,
): Effect.Effect<Exclude<Install, "same">> =>
  Effect.suspend(() => {
    let missed = 0
    return Effect.gen(function* () {
      const now = yield* install
      missed = now === "removed" ? missed + 1 : 0
      if (now === "same" || !(yield* idle)) return yield* Option.none()
      const settled = now === "removed" ? missed > LOOKS_UNTIL_REMOVED : (yield* newBuildRuns) && (yield* idle)
      return settled ? now : yield* Option.none()
    }).pipe(Effect.retry(Schedule.spaced("30 seconds")), Effect.orDie)
  })
