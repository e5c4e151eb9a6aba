/** What the actors of a run share: seeded dice, the count of faults, the history, and whether to go on. */
import { hash } from "node:crypto"
import { EventEmitter, once, setMaxListeners } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { emptyHistory } from "./history.ts"

/** It only turns a hang into a failure with a reason, so it is generous. */
export const PATIENCE = 90_000

export const now = () => performance.now()

export type Dice = ReturnType<Run["dice"]>

export class Run {
  readonly history = emptyHistory("ana")
  readonly faults = new Map<string, number>()
  /** What went wrong apart from the promises, such as a process that ended by itself. */
  readonly troubles: Array<string> = []
  /** What the hosts logged, to explain a failure. */
  readonly log: Array<string> = []
  readonly seed: string
  private readonly cleanUps: Array<() => unknown> = []
  private readonly pending = new Set<Promise<unknown>>()
  private readonly calm = new AbortController()
  private readonly handovers = new EventEmitter()
  private phase: "setUp" | "storm" | "calm" = "setUp"
  private serial = 0

  constructor(seed: string) {
    this.seed = seed
    setMaxListeners(0, this.calm.signal)
  }

  get storming() {
    return this.phase === "storm"
  }

  get faultCount() {
    return [...this.faults.values()].reduce((sum, count) => sum + count, 0)
  }

  /** Each actor has its own dice, so that its choices do not depend on how the others were scheduled. */
  dice(actor: string) {
    let rolls = 0
    const roll = () => parseInt(hash("sha256", `${this.seed} ${actor} ${rolls++}`).slice(0, 8), 16) / 2 ** 32
    const upTo = (limit: number) => Math.floor(roll() * limit)
    return {
      upTo,
      chance: (odds: number) => roll() < odds,
      pick: <A>(choices: ReadonlyArray<A>) => choices[upTo(choices.length)],
      /** Whether to inject a fault now. */
      strikes: (odds: number) => this.storming && roll() < odds,
    }
  }

  /** Call it only once the fault has taken effect. */
  count(fault: string) {
    this.faults.set(fault, (this.faults.get(fault) ?? 0) + 1)
  }

  unique(prefix: string) {
    return `${prefix}${String(++this.serial).padStart(6, "0")}`
  }

  /** Work that `settle` waits for. */
  fork(name: string, work: Promise<unknown>) {
    const tracked = work
      .catch((error) => this.troubles.push(`${name}: ${error.stack}`))
      .finally(() => this.pending.delete(tracked))
    this.pending.add(tracked)
  }

  /** Repeats a step until the storm ends, with pauses of `millis` on average. */
  every(millis: number, actor: string, step: (dice: Dice) => Promise<unknown>) {
    const dice = this.dice(actor)
    const repeat = async () => {
      for (;;) {
        await this.pause(millis / 2 + dice.upTo(millis))
        if (!this.storming) return
        await step(dice)
      }
    }
    this.fork(actor, repeat())
  }

  /** Like `every`, but a slow recovery earns as long again to work in, so that a slow machine gets work done too. */
  killEvery(millis: number, actor: string, step: (dice: Dice) => Promise<unknown>) {
    this.every(millis, actor, async (dice) => {
      const began = now()
      await step(dice)
      await this.pause(now() - began)
    })
  }

  /** Says that the host has just acknowledged a chat's event. */
  handedOver() {
    this.handovers.emit("event")
  }

  /** Half of the time, waits until the host is passing an event to Codex, which a kill at random would seldom meet. */
  async aim(dice: Dice) {
    if (dice.chance(0.5)) return
    await Promise.race([once(this.handovers, "event"), this.pause(2000)])
    await this.pause(dice.upTo(60))
  }

  private pause(millis: number) {
    return sleep(millis, undefined, { signal: this.calm.signal }).catch(() => {})
  }

  storm() {
    this.phase = "storm"
  }

  /** Ends the faults, and waits for every action that is under way. */
  async settle() {
    this.phase = "calm"
    this.calm.abort()
    while (this.pending.size > 0) await Promise.all(this.pending)
  }

  atEnd(cleanUp: () => unknown) {
    this.cleanUps.push(cleanUp)
  }

  async close() {
    while (this.cleanUps.length > 0) await Promise.resolve().then(this.cleanUps.pop()).catch(console.error)
  }
}
