import * as Layer from "effect/Layer"
import type { CaptureServices } from "../../cli/bundles.ts"
import * as Collector from "../../record/Collector.ts"
import * as Exclusions from "../../record/Exclusions.ts"
import * as Journal from "../../record/Journal.ts"
import * as Recording from "../../record/Recording.ts"
import * as Spool from "../../record/Spool.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import * as ManagedThreads from "../managedThreads.ts"
import * as Host from "./host.ts"

export const layer: CaptureServices["Type"] = Layer.mergeAll(
  Collector.layer,
  Exclusions.layer,
  Journal.layer,
  Recording.layer,
  Assistants.layer,
).pipe(
  Layer.provide([Spool.layer, ManagedThreads.layer]),
  Layer.provide(LocalDatabase.layer),
  Layer.provideMerge(Host.layer),
)
