import type * as SqlClient from "@effect/sql/SqlClient"
import { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"

/** A failed COMMIT, as on a full disk or a dropped connection, is no bug, though the stock client reports it as one. */
export const reportingFailedCommits = (client: SqlClient.SqlClient): SqlClient.SqlClient => {
  const transact = client.withTransaction
  const withTransaction: SqlClient.SqlClient["withTransaction"] = (work) =>
    Effect.catchSomeDefect(transact(work), (defect) =>
      defect instanceof SqlError ? Option.some(Effect.fail(defect)) : Option.none(),
    )
  return Object.assign(client, { withTransaction })
}
