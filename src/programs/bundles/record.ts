import * as Layer from "effect/Layer"
import type { RecordServices } from "../../cli/bundles.ts"
import * as Backfill from "../../record/Backfill.ts"
import * as Importer from "../../record/Importer.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import { record } from "../record.ts"
import * as Host from "./host.ts"

export const layer: RecordServices["Type"] = Layer.mergeAll(Backfill.layer, Importer.layer, Assistants.layer).pipe(
  Layer.provideMerge(record),
  Layer.provide(LocalDatabase.layer),
  Layer.provideMerge(Host.layer),
)
