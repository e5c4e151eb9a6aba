import * as Layer from "effect/Layer"
import type { FeishuServices } from "../../cli/bundles.ts"
import * as Access from "../../feishu/Access.ts"
import * as Connections from "../../feishu/Connections.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import * as Host from "./host.ts"

export const layer: FeishuServices["Type"] = Layer.mergeAll(Assistants.layer, Connections.layer, Access.layer).pipe(
  Layer.provide(LocalDatabase.layer),
  Layer.provideMerge(Host.layer),
)
