import { ArrowDown } from "lucide-react"
import { lazy, type ReactNode, type Ref, Suspense, useImperativeHandle, useState } from "react"
import type { History } from "../../protocol/desk/conversation.ts"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { useOlder } from "./history.ts"
import { Turn } from "./Turn.tsx"
import { useFollowing } from "./useFollowing.ts"

const useWords = wordsHook({
  en: { conversation: "Conversation", latest: "Go to the latest", earlier: "Load earlier turns" },
  zh: { conversation: "对话", latest: "回到最新", earlier: "加载更早的回合" },
})

const FIRST_PAINTED = 10

// The latest turns are readable before its script has come.
const VirtualTurns = lazy(() => import("./VirtualTurns.tsx"))

export interface TranscriptControls {
  readonly toEnd: () => void
}

interface TranscriptProps {
  readonly handle: string
  readonly history: History
  readonly ref: Ref<TranscriptControls>
  /** What is under way, below the last turn. */
  readonly children: ReactNode
}

/** It stays at its end as text arrives, until the reader scrolls up. */
export const Transcript = ({ handle, history, ref, children }: TranscriptProps): ReactNode => {
  const [words, earlier, { turns, older }] = [useWords(), useOlder(handle), history]
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const { away, toEnd, handlers } = useFollowing(scroller)
  useImperativeHandle(ref, () => ({ toEnd }), [toEnd])

  const { mutate: load, isPending, isError } = earlier
  const plain = turns.slice(-FIRST_PAINTED).map((turn) => (
    <article key={turn.id} className="turn">
      <Turn turn={turn} />
    </article>
  ))

  return (
    <div className="transcript">
      {isError && older !== null && (
        <div className="column row">
          <Problem error={earlier.error} />
          <button onClick={() => load(older)}>{words.earlier}</button>
        </div>
      )}
      <div
        className="scroll"
        ref={setScroller}
        role="region"
        aria-label={words.conversation}
        tabIndex={0}
        {...handlers}
      >
        <div className="column">
          {scroller && turns.length > 0 && (
            <Suspense fallback={plain}>
              <VirtualTurns history={history} scroller={scroller} loadOlder={isPending || isError ? undefined : load} />
            </Suspense>
          )}
          <div className="turn">{children}</div>
        </div>
      </div>
      {away && (
        <button className="to-end" onClick={toEnd} aria-label={words.latest} title={words.latest}>
          <ArrowDown />
        </button>
      )}
    </div>
  )
}
