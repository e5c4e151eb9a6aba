import { navigate, useLocationProperty } from "wouter/use-browser-location"

type Param = readonly [string, (value: string, replace?: boolean) => void]

/** One filter, kept in the address. An empty one is left out. What is in the `hash` reaches no server, and so no log. */
export const useParam = (name: string, part: "search" | "hash" = "search"): Param => {
  const params = (): URLSearchParams => new URLSearchParams(location[part].slice(1))
  const set = (value: string, replace = false): void => {
    const [url, next] = [new URL(location.href), params()]
    if (value === "") next.delete(name)
    else next.set(name, value)
    url[part] = String(next)
    navigate(url, { replace })
  }
  return [useLocationProperty(() => params().get(name) ?? ""), set]
}
