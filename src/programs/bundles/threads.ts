import * as Layer from "effect/Layer"
import type { ThreadServices } from "../../cli/bundles.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as RelayAccess from "../../threads/relayAccess.ts"
import { threadActions, threadStores } from "../local.ts"
import * as Host from "./host.ts"

export const layer: ThreadServices["Type"] = threadActions.pipe(
  Layer.provideMerge(threadStores),
  Layer.provide([RelayAccess.layer, LocalDatabase.layer]),
  Layer.provideMerge(Host.layer),
)
