import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { EpochRevoked, OwnedElsewhere, ThreadArchived } from "../domain/errors.ts"
import type { Handle } from "../domain/ids.ts"
import { Surface } from "../domain/surface.ts"
import { firstRowOf } from "../sql/rows.ts"

/** The right to write to a thread, good until the next claim on it. */
export interface Claim {
  readonly handle: Handle
  readonly epoch: number
}

/** Who may write. Ownership never lapses: closing a terminal or restarting the host releases nothing. */
export class OwnerArbiter extends Context.Tag("ally/OwnerArbiter")<
  OwnerArbiter,
  {
    /** Makes `surface` the thread's only writer and voids every earlier claim. */
    readonly claim: (handle: Handle, surface: Surface) => Effect.Effect<Claim, ThreadArchived | SqlError>
    /** The claim that `surface` holds now. It never takes one. */
    readonly held: (handle: Handle, surface: Surface) => Effect.Effect<Claim, OwnedElsewhere | SqlError>
    /** Fails once a later claim exists. Call it last before a write. */
    readonly confirm: (claim: Claim) => Effect.Effect<void, EpochRevoked | SqlError>
  }
>() {}

const ownerRow = firstRowOf(Schema.Struct({ owner: Surface, epoch: Schema.Number }))

export const make: Effect.Effect<OwnerArbiter["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient

  const current = (handle: Handle): ReturnType<typeof ownerRow> =>
    ownerRow(sql`SELECT owner, owner_epoch AS epoch FROM threads WHERE handle = ${handle}`)

  const claim = Effect.fn("OwnerArbiter.claim")(function* (handle: Handle, surface: Surface) {
    const row = yield* ownerRow(sql`
      UPDATE threads SET owner = ${surface}, owner_epoch = owner_epoch + 1
      WHERE handle = ${handle} AND NOT archived RETURNING owner, owner_epoch AS epoch`)
    return row ? { handle, epoch: row.epoch } : yield* new ThreadArchived({ handle })
  })

  const held = Effect.fn("OwnerArbiter.held")(function* (handle: Handle, surface: Surface) {
    const row = yield* current(handle)
    if (row?.owner === surface) return { handle, epoch: row.epoch }
    // A thread whose assistant was removed is left to the terminal, like any unmanaged one.
    return yield* new OwnedElsewhere({ handle, owner: row?.owner ?? "terminal" })
  })

  const confirm = Effect.fn("OwnerArbiter.confirm")(function* ({ handle, epoch }: Claim) {
    if ((yield* current(handle))?.epoch !== epoch)
      return yield* new EpochRevoked({ scope: "owner", subject: handle, epoch })
  })

  return { claim, held, confirm }
})

export const layer: Layer.Layer<OwnerArbiter, never, SqlClient.SqlClient> = Layer.effect(OwnerArbiter, make)
