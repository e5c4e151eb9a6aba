import { Search } from "lucide-react"
import { type ReactNode, useEffect, useEffectEvent, useState } from "react"
import { LIMITS } from "../../domain/event.ts"
import { useParam } from "../kit/useParam.ts"
import { wordsHook } from "../kit/words.ts"

const useWords = wordsHook({ en: { search: "Search prompts and answers" }, zh: { search: "搜索提问和回答" } })

/** What the address says to search for. */
export const useSearch = (): string | undefined =>
  useParam("q", "hash")[0].trim().slice(0, LIMITS.nameCharacters) || undefined

const PAUSE_MILLIS = 250

export const SearchBox = (): ReactNode => {
  const [words, [search, setSearch]] = [useWords(), useParam("q", "hash")]
  const [draft, setDraft] = useState<{ readonly text: string; readonly composing: boolean }>()
  const send = useEffectEvent((text: string) => (setSearch(text, search !== ""), setDraft(undefined)))
  useEffect(() => {
    if (draft === undefined || draft.composing) return
    const timer = setTimeout(() => send(draft.text), PAUSE_MILLIS)
    return () => clearTimeout(timer)
  }, [draft])
  return (
    <label className="search">
      <Search />
      <input
        type="search"
        aria-label={words.search}
        placeholder={words.search}
        maxLength={LIMITS.nameCharacters}
        value={draft?.text ?? search}
        onChange={({ target, nativeEvent }) =>
          setDraft({ text: target.value, composing: nativeEvent instanceof InputEvent && nativeEvent.isComposing })
        }
        onCompositionEnd={({ currentTarget }) => setDraft({ text: currentTarget.value, composing: false })}
      />
    </label>
  )
}
