/** `npm run bench [group ...]`: every place where a user waits, as ratios within this one run. */
import { fork } from "node:child_process"
import { once } from "node:events"
import { availableParallelism, cpus } from "node:os"
import { fileURLToPath } from "node:url"
import type { Row } from "./bench/measure.ts"

const groups: Record<string, () => Promise<() => AsyncGenerator<Row>>> = {
  threads: async () => (await import("./bench/threads.ts")).threads,
  commands: async () => (await import("./bench/commands.ts")).commands,
  chat: async () => (await import("./bench/chat.ts")).chat,
  relay: async () => (await import("./bench/relay.ts")).relay,
  idle: async () => (await import("./bench/idle.ts")).idle,
  capture: async () => (await import("./bench/capture.ts")).capture,
  backlog: async () => (await import("./bench/backlog.ts")).backlog,
  ingest: async () => (await import("./bench/server.ts")).ingest,
  stream: async () => (await import("./bench/stream.ts")).stream,
  search: async () => (await import("./bench/search.ts")).search,
  teams: async () => (await import("./bench/teams.ts")).teams,
  import: async () => (await import("./bench/import.ts")).importing,
  export: async () => (await import("./bench/export.ts")).exporting,
  scaling: async () => (await import("./bench/scaling.ts")).scaling,
  pages: async () => (await import("./bench/pages.ts")).pages,
}

/** Run only when named. */
const slowGroups: typeof groups = { million: async () => (await import("./bench/search.ts")).searchMillion }
const allGroups = { ...groups, ...slowGroups }

async function report(name: string): Promise<void> {
  const group = allGroups[name]
  if (group === undefined)
    throw new Error(`There is no group ${name}. Choose from: ${Object.keys(allGroups).join(", ")}`)
  for await (const { what, measured, ratio, against, goal } of (await group())()) {
    const met = "atMost" in goal ? ratio <= goal.atMost : ratio >= goal.atLeast
    const wanted = "atMost" in goal ? `at most ${goal.atMost}` : `at least ${goal.atLeast}`
    console.log(
      `${what.padEnd(54)} ${measured.padStart(12)}  ${ratio.toFixed(2).padStart(5)} x ${against.padEnd(26)} ${met ? "meets" : "MISSES"} ${wanted}`,
    )
  }
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(groups)
if (process.send) await report(String(chosen[0]))
else {
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`)
  // A process for each group, loading nothing else: a large process is slower to start each program that it times.
  for (const name of chosen) {
    const [code] = await once(fork(fileURLToPath(import.meta.url), [name]), "exit")
    if (code !== 0) process.exit(1)
  }
}
