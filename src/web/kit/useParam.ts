import { useSearchParams } from "wouter"

/** One filter, kept in the address. An empty one is left out. */
export const useParam = (name: string): readonly [string, (value: string, replace?: boolean) => void] => {
  const [params, setParams] = useSearchParams()
  const set = (value: string, replace = false): void => {
    const next = new URLSearchParams(location.search)
    if (value === "") next.delete(name)
    else next.set(name, value)
    setParams(next, { replace })
  }
  return [params.get(name) ?? "", set]
}
