import * as Layer from "effect/Layer"
import type { RecordServices } from "../../cli/bundles.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import { record } from "../record.ts"
import * as Host from "./host.ts"

export const layer: RecordServices["Type"] = Layer.merge(record, Assistants.layer).pipe(
  Layer.provide(LocalDatabase.layer),
  Layer.provideMerge(Host.layer),
)
