import { missing } from "./support/programs.ts"

const shout = () => {
  if (missing.length > 0) console.error(`\nNOT INSTALLED, SO THEIR TESTS ARE LEFT OUT: ${missing.join(", ")}\n`)
}

/** Before the run and after it. */
export const setup = () => (shout(), shout)
