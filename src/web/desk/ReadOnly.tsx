import { Archive } from "lucide-react"
import type { ReactNode } from "react"
import type { Thread } from "../../domain/thread.ts"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { useTakeOver } from "./TakeOver.tsx"
import { SurfaceIcon, useSurfaceName } from "./ThreadFacts.tsx"
import { remember, useSetArchived } from "./threads.ts"

const useWords = wordsHook({
  en: {
    held: (owner: string) => `${owner} holds this thread`,
    following: "You are following it live. Take over to write here.",
    takeOver: "Take over",
    archived: "This thread is archived",
    kept: "It keeps its handle and its history.",
    unarchive: "Unarchive",
  },
  zh: {
    held: (owner) => `当前写入方：${owner}`,
    following: "你正在实时查看，接管后即可在这里写入。",
    takeOver: "接管",
    archived: "这个会话已归档",
    kept: "它的编号和历史都还保留着。",
    unarchive: "取消归档",
  },
})

/** In the composer's place: why the desk cannot write, and the one step that lets it. */
export const ReadOnly = ({ thread: { handle, owner, archived } }: { readonly thread: Thread }): ReactNode => {
  const [words, nameOf, archiving] = [useWords(), useSurfaceName(), useSetArchived(handle)]
  const { attempt, outcome } = useTakeOver(remember)
  return (
    <>
      <Problem error={archiving.error} />
      {outcome}
      <div className="read-only">
        {archived ? <Archive /> : <SurfaceIcon surface={owner} />}
        <p className="grow" role="status">
          <b>{archived ? words.archived : words.held(nameOf(owner))}</b>
          <span className="facts">{archived ? words.kept : words.following}</span>
        </p>
        <button
          className="primary"
          disabled={attempt.isPending || archiving.isPending}
          onClick={() => (archived ? archiving.mutate(false) : attempt.mutate(handle))}
        >
          {archived ? words.unarchive : words.takeOver}
        </button>
      </div>
    </>
  )
}
