/** `npm run bench [group ...]`: every place where a user waits, as ratios within this one run. */
import { availableParallelism, cpus } from "node:os"
import { backlog } from "./bench/backlog.ts"
import { capture } from "./bench/capture.ts"
import { chat } from "./bench/chat.ts"
import { commands } from "./bench/commands.ts"
import { exporting } from "./bench/export.ts"
import { importing } from "./bench/import.ts"
import { idle } from "./bench/idle.ts"
import type { Row } from "./bench/measure.ts"
import { pages } from "./bench/pages.ts"
import { scaling } from "./bench/scaling.ts"
import { search, searchMillion } from "./bench/search.ts"
import { relay } from "./bench/relay.ts"
import { ingest } from "./bench/server.ts"
import { stream } from "./bench/stream.ts"
import { teams } from "./bench/teams.ts"
import { threads } from "./bench/threads.ts"

const groups: Record<string, () => AsyncGenerator<Row>> = {
  threads,
  commands,
  chat,
  relay,
  idle,
  capture,
  backlog,
  ingest,
  stream,
  search,
  teams,
  import: importing,
  export: exporting,
  scaling,
  pages,
}

/** Run only when named. */
const slowGroups: typeof groups = { million: searchMillion }
const allGroups = { ...groups, ...slowGroups }

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(groups)
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`)
for (const name of chosen) {
  const group = allGroups[name]
  if (group === undefined)
    throw new Error(`There is no group ${name}. Choose from: ${Object.keys(allGroups).join(", ")}`)
  for await (const { what, measured, ratio, against, goal } of group()) {
    const met = "atMost" in goal ? ratio <= goal.atMost : ratio >= goal.atLeast
    const wanted = "atMost" in goal ? `at most ${goal.atMost}` : `at least ${goal.atLeast}`
    console.log(
      `${what.padEnd(54)} ${measured.padStart(12)}  ${ratio.toFixed(2).padStart(5)} x ${against.padEnd(26)} ${met ? "meets" : "MISSES"} ${wanted}`,
    )
  }
}
