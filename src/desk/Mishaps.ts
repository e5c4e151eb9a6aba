import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Handle, TurnId } from "../domain/ids.ts"
import type { Mishap } from "../protocol/desk/conversation.ts"
import { Audience } from "../threads/Audience.ts"

/** The notices that the desk needs. All the others it reads from Codex's history and the open requests. */
export class Mishaps extends Context.Tag("ally/Mishaps")<
  Mishaps,
  {
    /** Those of the desk's latest turn in the thread. The list is the same object until it changes. */
    readonly inThread: (handle: Handle) => ReadonlyArray<Mishap>
  }
>() {}

const NONE: ReadonlyArray<Mishap> = []

/** Adds the desk to the `Audience` that it is given. */
export const layer: Layer.Layer<Mishaps | Audience, never, Audience> = Layer.effectContext(
  Effect.map(Audience, (others) => {
    const latestTurns = new Map<Handle, TurnId | null>()
    const noted = new Map<Handle, ReadonlyArray<Mishap>>()
    const inThread = (handle: Handle): ReadonlyArray<Mishap> => noted.get(handle) ?? NONE

    const tell: Audience["Type"]["tell"] = (telling) => {
      const { surface, handle, turn, notice } = telling
      if (surface !== "desk") return others.tell(telling)
      return Effect.sync(() => {
        if (notice._tag === "TurnLost" || notice._tag === "RequestDeclined") {
          noted.set(handle, [...inThread(handle), notice])
        } else if (notice._tag === "Working" && latestTurns.get(handle) !== turn) {
          latestTurns.set(handle, turn)
          noted.delete(handle)
        }
      })
    }
    return Context.make(Mishaps, { inThread }).pipe(Context.add(Audience, { ...others, tell }))
  }),
)
