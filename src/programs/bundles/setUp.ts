import * as Layer from "effect/Layer"
import type { SetUpServices } from "../../cli/bundles.ts"
import * as Recording from "../../record/Recording.ts"
import * as Spool from "../../record/Spool.ts"
import * as LocalDatabase from "../../sql/LocalDatabase.ts"
import * as Assistants from "../../threads/Assistants.ts"
import { assistantMaker } from "../assistantMaker.ts"
import * as ManagedThreads from "../managedThreads.ts"
import * as Host from "./host.ts"

export const layer: SetUpServices["Type"] = assistantMaker.pipe(
  Layer.provide([Assistants.layer, Recording.layer]),
  Layer.provide([Spool.layer, ManagedThreads.layer]),
  Layer.provide([LocalDatabase.layer, Host.layer]),
)
