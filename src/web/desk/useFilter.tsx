import { SearchX } from "lucide-react"
import { type ReactNode, useMemo } from "react"
import { readHandle } from "../../domain/handle.ts"
import { foldTyped } from "../../domain/text.ts"
import type { Thread } from "../../domain/thread.ts"
import { Empty } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"

const useWords = wordsHook({
  en: { filter: "Filter by title or handle", noMatch: "No thread matches" },
  zh: { filter: "按标题或编号筛选", noMatch: "没有符合的会话" },
})

const matching = (threads: ReadonlyArray<Thread>, typed: string): ReadonlyArray<Thread> => {
  const [text, handle] = [foldTyped(typed), readHandle(typed)]
  const fits = (thread: Thread): boolean =>
    foldTyped(thread.title).includes(text) || (handle !== "" && thread.handle.startsWith(handle))
  return text === "" ? threads : threads.filter(fits)
}

interface Filter {
  readonly matches: ReadonlyArray<Thread>
  /** What to show instead of the list, if it is empty. */
  readonly noMatch: ReactNode
  readonly field: ReactNode
}

export const useFilter = (threads: ReadonlyArray<Thread>, typed: string, onType: (typed: string) => void): Filter => {
  const [words, matches] = [useWords(), useMemo(() => matching(threads, typed), [threads, typed])]
  return {
    matches,
    noMatch: matches.length === 0 && <Empty icon={SearchX} title={words.noMatch} />,
    field: (
      <input
        type="search"
        aria-label={words.filter}
        placeholder={words.filter}
        value={typed}
        onChange={({ target }) => onType(target.value)}
        // Enter would submit a dialog around it.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
    ),
  }
}
