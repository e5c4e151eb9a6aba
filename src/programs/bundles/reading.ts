import * as Layer from "effect/Layer"
import type { ReadingServices } from "../../cli/bundles.ts"
import * as Accounts from "../../record/Accounts.ts"
import * as Collector from "../../record/Collector.ts"
import * as Intents from "../../record/Intents.ts"
import * as Journal from "../../record/Journal.ts"
import * as Spool from "../../record/Spool.ts"
import * as SyncClient from "../../record/SyncClient.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as ManagedThreads from "../managedThreads.ts"

export const layer: ReadingServices["Type"] = Layer.mergeAll(
  Accounts.layer,
  Collector.layer,
  Intents.layer,
  Journal.layer,
  SyncClient.layer,
).pipe(Layer.provide([Spool.layer, ManagedThreads.layer]), Layer.provide(LocalDatabase.layer))
