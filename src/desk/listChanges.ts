/** A page asks for its list after every change to the database, and is sent only the rows that it lacks. */
import type { Thread } from "../domain/thread.ts"
import type { ListChanges } from "../protocol/desk/threads.ts"

export type ChangesSince = (threads: ReadonlyArray<Thread>, since: number | undefined) => ListChanges

/** For one list. `start` must be past the revisions of any earlier host, as the time is. */
export const trackChanges = (start: number): ChangesSince => {
  let [revision, oldestKnown] = [start, start + 1]
  let rows = new Map<string, { readonly text: string; readonly changedIn: number }>()

  return (threads, since = 0) => {
    const before = rows
    revision += 1
    rows = new Map(
      threads.map((thread) => {
        const [text, known] = [JSON.stringify(thread), before.get(thread.handle)]
        return [thread.handle, known?.text === text ? known : { text, changedIn: revision }]
      }),
    )
    // Threads go only with their assistant, which is too rare to need a message of its own.
    if ([...before.keys()].some((handle) => !rows.has(handle))) oldestKnown = revision
    const whole = since < oldestKnown || since >= revision
    const placed = threads.flatMap((thread, at) =>
      whole || (rows.get(thread.handle)?.changedIn ?? revision) > since ? [[at, thread] as const] : [],
    )
    return { revision, whole, placed }
  }
}
