import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type { Access } from "../feishu/Access.ts"
import type { Connections } from "../feishu/Connections.ts"
import type { DatabaseTooNew, DatabaseUnreadable } from "../sql/errors.ts"
import type { Assistants } from "../threads/Assistants.ts"
import type { Attachments } from "../threads/Attachments.ts"
import type { ThreadActions } from "../threads/ThreadActions.ts"
import type { ThreadRegistry } from "../threads/ThreadRegistry.ts"
import type { Entry, Leaf } from "./command.ts"

export type LocalServices = Assistants | ThreadRegistry | ThreadActions | Attachments | Connections | Access
export type LocalError = DatabaseUnreadable | DatabaseTooNew | ConfigError

/** The services on the local database, not yet opened: `ally stop` and `ally doctor` must work when it is broken. */
export class LocalState extends Context.Tag("ally/LocalState")<LocalState, Layer.Layer<LocalServices, LocalError>>() {}

type Opened<R> = Exclude<R, LocalServices> | LocalState

export const withLocalState = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | LocalError, Opened<R>> =>
  Effect.flatMap(LocalState, (layer) => Effect.provide(work, layer))

/** Has a command, or each in a group, open the local database before it works. */
export const onLocalState = <E, R>(entry: Entry<E, R>): Entry<E | LocalError, Opened<R>> => {
  const opening = (leaf: Leaf<E, R>): Leaf<E | LocalError, Opened<R>> => ({
    ...leaf,
    parse: (args) => Effect.map(leaf.parse(args), withLocalState),
  })
  return entry._tag === "Leaf" ? opening(entry) : { ...entry, commands: entry.commands.map(opening) }
}
