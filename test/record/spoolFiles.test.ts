import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { waitingFiles } from "../../src/record/capture/spoolFiles.ts"

it.effect("a file that its hook is still writing is not given up when the clock leaps", ({ onTestFinished }) =>
  Effect.gen(function* () {
    const root = mkdtempSync(join(tmpdir(), "ally-spool-"))
    onTestFinished(() => rmSync(root, { recursive: true }))
    mkdirSync(join(root, "1"))
    for (const name of ["dead", "slow"]) writeFileSync(join(root, "1", name), "{")

    const looking = yield* Effect.fork(waitingFiles(root, Date.now() + 3600_000))
    yield* TestClock.adjust("1 second")
    renameSync(join(root, "1/slow"), join(root, "1/slow.json"))
    yield* TestClock.adjust("1 second")
    const files = (yield* looking).map(({ name, whole }) => `${name} ${whole}`)
    expect(files.toSorted()).toEqual(["1/dead false", "1/slow.json true"])
  }),
)
