import { setTimeout as sleep } from "node:timers/promises"

/** How long anything is waited for. It only turns a hang into a failure with a reason, so it is generous. */
export const PATIENCE = 30_000

/** Retries `check` until it neither throws nor gives `false`, for state that announces its change to nobody. */
export async function eventually<A>(check: () => A | Promise<A>, timeout = PATIENCE): Promise<A> {
  const deadline = Date.now() + timeout
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    try {
      const result = await check()
      if (result === false) throw new Error(`Never came true: ${check}`)
      return result
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
    await sleep(pause)
  }
}

/** Lets callers wait on state whose owner calls `changed`. */
export function createWatch() {
  const watchers = new Set<() => void>()
  return {
    changed: () => watchers.forEach((watcher) => watcher()),
    /** Resolves with the first value of `look` that is not undefined, and rejects when `look` throws. */
    until: <A>(look: () => A | undefined, describe: () => string, timeout = PATIENCE) =>
      new Promise<A>((resolve, reject) => {
        const settle = (finish: () => void) => {
          clearTimeout(timer)
          watchers.delete(watcher)
          finish()
        }
        const timer = setTimeout(() => settle(() => reject(new Error(describe()))), timeout).unref()
        const watcher = () => {
          try {
            const found = look()
            if (found !== undefined) settle(() => resolve(found))
          } catch (error) {
            settle(() => reject(error))
          }
        }
        watchers.add(watcher)
        watcher()
      }),
  }
}

export type Pattern = string | RegExp

export const matches = (text: string, pattern: Pattern) =>
  typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0
