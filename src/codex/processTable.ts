// What the system knows about other processes: /proc on Linux, where `ps` may not be installed, and `ps` on macOS.
// A process can end between any two reads, so one that cannot be read counts as absent.
import * as Arr from "effect/Array"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { steadyMillis } from "../domain/steadyTime.ts"
import { capture } from "./subprocess.ts"

export const isLinux: boolean = process.platform === "linux"

/** The text of a file under /proc, or nothing. */
export const readProc = (path: string): string =>
  Option.getOrElse(Option.liftThrowable(() => readFileSync(`/proc/${path}`, "utf8"))(), () => "")

/** What a system tool prints, or nothing. */
export const ask = (tool: string, ...args: ReadonlyArray<string>): Effect.Effect<string> =>
  Effect.match(capture(tool, args), { onFailure: () => "", onSuccess: ({ stdout }) => stdout.trim() })

const procRows = (): Array<Array<string>> =>
  readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const stat = readProc(`${pid}/stat`)
      const [state = "", , group = "", ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
      // The state is the first thread's. Until the last one has ended too, the process keeps its sockets and locks.
      const threads = Number(rest[14])
      return [pid, group, threads > 1 ? "R" : state]
    })

const rows: Effect.Effect<Array<Array<string>>> = isLinux
  ? Effect.sync(procRows)
  : Effect.map(ask("ps", "-axo", "pid=,pgid=,stat="), (text) => text.split("\n").map((row) => row.trim().split(/\s+/)))

/** The living members of a process group. A zombie holds nothing and is left out. */
export const groupMembers = (group: number): Effect.Effect<Array<number>> =>
  Effect.map(
    rows,
    Arr.filterMap(([pid, pgid, state]) =>
      pgid === String(group) && !state?.startsWith("Z") ? Option.some(Number(pid)) : Option.none(),
    ),
  )

/** A process's arguments, joined by spaces. */
export const commandLine = (pid: number): Effect.Effect<string> =>
  isLinux
    ? Effect.sync(() => readProc(`${pid}/cmdline`).replaceAll("\0", " "))
    : ask("ps", "-ww", "-o", "command=", "-p", String(pid))

/** The path of the program a process runs. */
export const executableOf = (pid: number): Effect.Effect<string> =>
  isLinux
    ? Effect.try(() => readlinkSync(`/proc/${pid}/exe`)).pipe(Effect.orElseSucceed(() => ""))
    : ask("ps", "-ww", "-o", "comm=", "-p", String(pid))

/** Waits for a condition, and tells whether it came true in time. */
export const within: (limit: Duration.DurationInput, condition: Effect.Effect<boolean>) => Effect.Effect<boolean> =
  Effect.fnUntraced(function* (limit, condition) {
    // A deadline and not `Effect.timeout`, which cannot interrupt inside a finalizer.
    const deadline = (yield* steadyMillis) + Duration.toMillis(limit)
    yield* Effect.repeat(condition, {
      schedule: Schedule.spaced("15 millis"),
      until: (met) => Effect.map(steadyMillis, (now) => met || now >= deadline),
    })
    return yield* condition
  })

/** Asks, then forces, a process (or a group, by its negated id) to end, and tells whether `gone` came true. */
export const terminate: (target: number, gone: Effect.Effect<boolean>) => Effect.Effect<boolean> = Effect.fn(
  "terminate",
)(function* (target, gone) {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    yield* Effect.ignore(Effect.try(() => process.kill(target, signal)))
    if (yield* within("3 seconds", gone)) return true
  }
  return false
})
