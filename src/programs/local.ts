import * as Layer from "effect/Layer"
import * as Assistants from "../threads/Assistants.ts"
import * as Attachments from "../threads/Attachments.ts"
import * as AwaitedTurns from "../threads/AwaitedTurns.ts"
import * as BindingService from "../threads/BindingService.ts"
import * as OwnerArbiter from "../threads/OwnerArbiter.ts"
import * as ThreadActions from "../threads/ThreadActions.ts"
import * as ThreadRegistry from "../threads/ThreadRegistry.ts"

/** What the CLI and the host both keep in the local database. */
export const threadStores = Layer.mergeAll(
  Assistants.layer,
  BindingService.layer,
  OwnerArbiter.layer,
  AwaitedTurns.layer,
).pipe(Layer.provideMerge(ThreadRegistry.layer))

/** The actions that every surface shares. Each program brings its own `CodexAccess` and `HostSignal`. */
export const threadActions = Layer.merge(ThreadActions.layer, Attachments.layer)
