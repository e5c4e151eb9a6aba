import { movableClock } from "../../test/support/clock.ts"
import type { Run } from "./Run.ts"

const SIZES = [5000, 200_000, 3_600_000]

/** Gives the environment for processes whose clock jumps back and forth during the storm. */
export function wanderingClock(run: Run, name: string, folder: string) {
  const clock = movableClock(folder)
  let moved = false
  const wander = () =>
    run.every(10_000, `clock of ${name}`, async (dice) => {
      if (moved && clock.wasRead()) run.count("clock moved")
      const size = dice.pick(SIZES)
      clock.move(dice.upTo(2 * size) - size)
      moved = true
    })
  return { env: clock.env, wander }
}
