import * as Layer from "effect/Layer"
import type { RegistryServices } from "../../cli/bundles.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import * as HostState from "../../threads/HostState.ts"
import * as ThreadRegistry from "../../threads/ThreadRegistry.ts"

export const layer: RegistryServices["Type"] = Layer.merge(Assistants.layer, ThreadRegistry.layer).pipe(
  Layer.provide([LocalDatabase.layer, HostState.layer]),
)
