import { useSyncExternalStore } from "react"

export interface Preference<A> {
  readonly use: () => A
  readonly set: (value: A) => void
}

/** A choice that this browser remembers. `apply` tells the document of it. */
export const preference = <const A extends string>(
  key: string,
  choices: ReadonlyArray<A>,
  otherwise: A,
  apply: (value: A) => void,
): Preference<A> => {
  const listeners = new Set<() => void>()
  let current = choices.find((choice) => choice === localStorage.getItem(key)) ?? otherwise
  apply(current)
  const subscribe = (listener: () => void) => (listeners.add(listener), () => listeners.delete(listener))
  return {
    use: () => useSyncExternalStore(subscribe, () => current),
    set: (value) => {
      localStorage.setItem(key, (current = value))
      apply(value)
      listeners.forEach((listener) => listener())
    },
  }
}
