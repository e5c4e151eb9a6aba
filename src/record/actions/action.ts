/** The types of the record's actions, which the CLI and the desk share. Each names only its own refusals. */
import type * as Effect from "effect/Effect"
import type { Accounts } from "../Accounts.ts"
import type { Intents } from "../Intents.ts"
import type { Journal } from "../Journal.ts"
import type { Routes } from "../Routes.ts"
import type { CallError, SyncClient } from "../SyncClient.ts"
import type { LocalFault, Uploader } from "../Uploader.ts"

/** Asks the server, and changes nothing on this device. */
export type Lookup<A, Refusal = never> = Effect.Effect<A, Refusal | CallError, SyncClient>

export type Action<A, Refusal = never> = Effect.Effect<
  A,
  Refusal | CallError | LocalFault,
  Accounts | Intents | Journal | Routes | SyncClient | Uploader
>
