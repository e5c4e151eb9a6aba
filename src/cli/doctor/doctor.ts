import * as Effect from "effect/Effect"
import { action, ExitWith } from "../kit/command.ts"
import { result } from "../kit/output.ts"
import { count, table } from "../kit/text.ts"

export const doctor = action(
  {},
  Effect.fn("ally doctor")(function* () {
    const { runChecks } = yield* Effect.promise(() => import("./checks.ts"))
    const checks = yield* runChecks
    const faults = checks.filter(({ status }) => status === "failed")
    const rows = table(checks.map(({ status, name, detail }) => [status === "failed" ? "FAIL" : status, name, detail]))
    if (faults.length === 0) return yield* result({ ok: true, checks }, `${rows}\n\nNo faults found.`)
    const error = { code: "ChecksFailed", message: faults.map(({ detail }) => detail).join(" ") }
    yield* result({ ok: false, checks, error }, `${rows}\n\nFound ${count(faults.length, "fault")}.`)
    return yield* new ExitWith({ exitCode: 1 })
  }),
)
