import type { SqlClient } from "@effect/sql/SqlClient"
import * as Layer from "effect/Layer"
import { ManagedThreads } from "../record/ManagedThreads.ts"
import { lookups } from "../threads/lookups.ts"

export const layer: Layer.Layer<ManagedThreads, never, SqlClient> = Layer.effect(ManagedThreads, lookups)
