import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { UnusableCertificate } from "../../cloud/http/certificate.ts"
import type { CannotListen } from "../../cloud/http/listen.ts"
import type { ServeOptions, Urls } from "../../cloud/http/serve.ts"
import type { InvalidTelemetrySetting } from "../../cloud/telemetry/otelSettings.ts"
import type { UserActions } from "../../cloud/users.ts"
import type { DatabaseNotLive, DatabaseTooNew, DatabaseUnreadable } from "../../sql/errors.ts"

export interface ServerOptions extends ServeOptions {
  readonly database: string
  readonly quotaBytes: number
  readonly retentionDays: number | null
}

type DatabaseError = DatabaseUnreadable | DatabaseTooNew | DatabaseNotLive | SqlError

export class ServerLauncher extends Context.Tag("ally/ServerLauncher")<
  ServerLauncher,
  {
    /** Runs the sync server in this process until it is interrupted. `onReady` gets its URLs once it answers. */
    readonly serve: (
      options: ServerOptions,
      onReady: (urls: Urls) => Effect.Effect<void>,
    ) => Effect.Effect<never, CannotListen | UnusableCertificate | InvalidTelemetrySetting | DatabaseError>
    /** Works straight on the database, whether or not a server is running on it. */
    readonly users: (database: string) => UserActions
  }
>() {}
