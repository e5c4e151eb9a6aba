import * as Layer from "effect/Layer"
import * as Accounts from "../record/Accounts.ts"
import * as Collector from "../record/Collector.ts"
import * as Exclusions from "../record/Exclusions.ts"
import * as Intents from "../record/Intents.ts"
import * as Journal from "../record/Journal.ts"
import * as Outbox from "../record/Outbox.ts"
import * as Recording from "../record/Recording.ts"
import * as Routes from "../record/Routes.ts"
import * as Spool from "../record/Spool.ts"
import * as SyncClient from "../record/SyncClient.ts"
import * as Uploader from "../record/Uploader.ts"
import * as ManagedThreads from "./managedThreads.ts"

/** The record on this device, from the spool to the server, as the CLI and the host both use it. */
export const record = Uploader.layer.pipe(
  Layer.provideMerge(Layer.mergeAll(Collector.layer, Exclusions.layer, Journal.layer, Recording.layer, Routes.layer)),
  Layer.provideMerge(Layer.mergeAll(Accounts.layer, Intents.layer, Outbox.layer, SyncClient.layer)),
  Layer.provide([Spool.layer, ManagedThreads.layer]),
)
