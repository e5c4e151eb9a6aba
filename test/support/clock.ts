// A wall clock that can be set wrong, for the Node processes that are started with its `env`.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const PRELOAD = fileURLToPath(new URL("movedClock.cjs", import.meta.url))

export type MovableClock = ReturnType<typeof movableClock>

export function movableClock(folder: string) {
  const file = join(folder, "clock")
  const move = (offset: number) => {
    writeFileSync(`${file}.next`, String(offset))
    renameSync(`${file}.next`, file)
  }
  move(0)
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, MOVED_CLOCK: file },
    /** Sets it this many milliseconds ahead of the true time. */
    move,
    /** Whether a process has read the time since the last move. */
    wasRead: () => existsSync(`${file}.seen`) && readFileSync(`${file}.seen`, "utf8") === readFileSync(file, "utf8"),
  }
}
