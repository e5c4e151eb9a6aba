// Random sharing, revoking and uploading, with every read compared to a reference after each step.
// ALLY_MODEL_SEEDS=50 runs seeds 1 to 50, and ALLY_MODEL_SEEDS=7-7 only the seventh.
import { hash } from "node:crypto"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { SyncApi } from "../../src/protocol/SyncApi.ts"
import { engines } from "../support/postgres.ts"
import { startServer } from "../support/server.ts"
import { checks, refresh } from "./model/readers.ts"
import { createScene, WORDS } from "./model/steps.ts"

const STEPS = 60
const [lastSeed, firstSeed = 1] = (process.env.ALLY_MODEL_SEEDS ?? "1").split("-").map(Number).reverse()
const seeds = Array.from({ length: lastSeed - firstSeed + 1 }, (_, at) => firstSeed + at)

const RETURN_NO_RECORD = ["open.capabilities", "account.me", "devices.list", "teams.list", "teams.invites"]

it("the model checks every endpoint that can return a record", () => {
  const gets = Object.values(SyncApi.groups).flatMap(({ identifier, endpoints }) =>
    Object.values(endpoints).flatMap(({ name, method }) => (method === "GET" ? `${identifier}.${name}` : [])),
  )
  expect(Object.keys(checks).sort()).toEqual(Object.keys(SyncApi.groups.reads.endpoints).sort())
  expect(gets.filter((name) => !name.startsWith("reads.")).sort()).toEqual(RETURN_NO_RECORD.toSorted())
})

const diceOf = (seed) => {
  let rolls = 0
  const random = () => hash("sha256", `${seed} ${rolls++}`, "buffer").readUInt32BE() / 2 ** 32
  return { random, pick: (items) => items[Math.floor(random() * items.length)] }
}

describe.each(engines)("every reader sees what the model says on %s", (engine) => {
  let server, founder
  beforeAll(async () => {
    server = await startServer(engine, ["--rate-limit", "100000"])
    founder = await server.addUser("founder")
  })
  afterAll(() => server.stop())

  it.each(seeds)("seed %i", { timeout: 300_000 }, async (seed) => {
    const dice = diceOf(seed)
    const { model, users, teams, steps, capture } = await createScene(founder, seed, dice)
    const seats = users.flatMap((user) => [undefined, ...teams].map((team) => ({ user, team })))
    const names = Object.entries(steps).flatMap(([name, [weight]]) => Array(weight).fill(name))
    const done = []

    const compare = (context) =>
      Promise.all(
        seats.map(async (seat) => {
          await refresh(seat, model)
          for (const [name, check] of Object.entries(checks)) {
            await check(seat, { model, ...context }).catch((error) => {
              error.message = `${name} for ${seat.user.name} in ${seat.team ?? "their own scope"}: ${error.message}`
              throw error
            })
          }
        }),
      )

    try {
      await compare({ word: WORDS[0], opened: [] })
      for (let step = 1; step <= STEPS; step++) {
        for (let captures = step === 1 ? 12 : 2; captures > 0; captures--) await capture()
        done.push(step <= 3 ? "upload" : dice.pick(names))
        const { touched, reshared } = (await steps[done.at(-1)][1]()) ?? {}
        // Lists show every task at every step. Opening them all each time would take most of the run.
        const opened = step % 30 === 0 ? model.tasks : [touched ?? dice.pick(model.tasks)]
        await compare({ word: dice.pick(WORDS), someone: dice.pick([undefined, dice.pick(users)]), opened, reshared })
      }
    } catch (error) {
      error.message += `\nafter ${done.join(", ")}`
      throw error
    } finally {
      for (const { held } of seats) held?.stream.close()
    }
  })
})
