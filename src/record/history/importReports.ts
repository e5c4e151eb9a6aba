/** What a person is told of an import, before and after. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { rowsOf } from "../../sql/rows.ts"
import type { Account } from "../Accounts.ts"
import { type Gaps, gapsOf, type ImportScope } from "./importScope.ts"
import { folderOfProject } from "../capture/locateProject.ts"
import { ImportResult } from "./manifest.ts"

type Counted = Readonly<Record<string, number>>

export interface Preview {
  readonly tasks: number
  readonly events: number
  /** Milliseconds. Zero without events. */
  readonly from: number
  readonly to: number
  readonly projects: ReadonlyArray<{ readonly folder: string; readonly tasks: number; readonly events: number }>
  /** Events by why the server lacks them. Those that it has, and a team is to see, are `acked`. */
  readonly origins: Counted
  readonly gaps: Gaps
}

export interface ImportReport {
  readonly accepted: number
  readonly duplicate: number
  readonly rejected: number
  /** `complete` when all that the journal has of the scope arrived whole, and nothing is known to be missing from it. */
  readonly coverage: "complete" | "partial"
  /** Of the rejected. */
  readonly reasons: Counted
  readonly gaps: Gaps
}

const count = Schema.Number
const projectRows = rowsOf(Schema.Struct({ path: Schema.String, tasks: count, events: count, from: count, to: count }))
const originRows = rowsOf(Schema.Struct({ origin: Schema.String, count }))
const resultRows = rowsOf(Schema.Struct({ result: ImportResult, count }))

const sum = (amounts: ReadonlyArray<number>): number => amounts.reduce((total, amount) => total + amount, 0)

export const previewOf: (sql: SqlClient, account: Account, scope: ImportScope) => Effect.Effect<Preview, SqlError> =
  Effect.fn("previewOf")(function* (sql, account, scope) {
    const frozen = sql`FROM manifest CROSS JOIN events e USING (source_seq)`
    const projects = yield* projectRows(sql`
      SELECT path, count(*) AS tasks, sum(events) AS events, min(first) AS "from", max(last) AS "to"
      FROM (SELECT e.task, count(*) AS events, min(occurred_at) AS first, max(occurred_at) AS last ${frozen} GROUP BY 1)
      JOIN tasks t ON t.id = task JOIN projects p ON p.id = t.project GROUP BY path ORDER BY events DESC, path`)
    const origins = yield* originRows(sql`
      SELECT coalesce(reason, status) AS origin, count(*) AS count ${frozen} GROUP BY 1 ORDER BY 2 DESC`)
    return {
      tasks: sum(projects.map(({ tasks }) => tasks)),
      events: sum(projects.map(({ events }) => events)),
      from: projects.length === 0 ? 0 : Math.min(...projects.map(({ from }) => from)),
      to: Math.max(0, ...projects.map(({ to }) => to)),
      projects: projects.map(({ path, tasks, events }) => ({ folder: folderOfProject(path), tasks, events })),
      origins: Object.fromEntries(origins.map(({ origin, count }) => [origin, count])),
      gaps: yield* gapsOf(sql, account, scope),
    }
  })

export const reportOf: (sql: SqlClient, account: Account, scope: ImportScope) => Effect.Effect<ImportReport, SqlError> =
  Effect.fn("reportOf")(function* (sql, account, scope) {
    const rows = yield* resultRows(sql`SELECT result, count(*) AS count FROM manifest GROUP BY result`)
    const { accepted = 0, duplicate = 0, ...reasons } = Object.fromEntries(rows.map((row) => [row.result, row.count]))
    const gaps = yield* gapsOf(sql, account, scope)
    const coverage = Object.keys(gaps).length === 0 ? "complete" : "partial"
    return { accepted, duplicate, rejected: gaps.rejected ?? 0, coverage, reasons, gaps }
  })
