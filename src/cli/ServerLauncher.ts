import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import type { Address, CannotListen } from "../cloud/http/serve.ts"
import type { TrafficOptions } from "../cloud/http/Traffic.ts"
import type { AddUserError } from "../cloud/SignIn.ts"
import type { User } from "../protocol/accounts.ts"
import type { DatabaseNotLive, DatabaseTooNew, DatabaseUnreadable } from "../sql/errors.ts"

export interface ServerOptions extends Address, TrafficOptions {
  readonly database: string
  readonly quotaBytes: number
  readonly retentionDays: number | null
}

type DatabaseError = DatabaseUnreadable | DatabaseTooNew | DatabaseNotLive | SqlError

export class ServerLauncher extends Context.Tag("ally/ServerLauncher")<
  ServerLauncher,
  {
    /** Runs the sync server in this process until it is interrupted. `onReady` gets its URL once it answers. */
    readonly serve: (
      options: ServerOptions,
      onReady: (url: string) => Effect.Effect<void>,
    ) => Effect.Effect<never, CannotListen | DatabaseError>
    /** Works straight on the database, whether or not a server is running on it. */
    readonly addUser: (
      database: string,
      name: string,
      password: Redacted,
    ) => Effect.Effect<User, AddUserError | DatabaseError>
  }
>() {}
