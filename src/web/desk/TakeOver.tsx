import { useMutation, type UseMutationResult } from "@tanstack/react-query"
import type { ReactNode } from "react"
import type { Thread } from "../../domain/thread.ts"
import { run } from "../kit/client.ts"
import { Dialog } from "../kit/Dialog.tsx"
import { Problem } from "../kit/States.tsx"
import { wordsHook } from "../kit/words.ts"
import { api } from "./api.ts"
import { isRefusal } from "./threads.ts"

const useWords = wordsHook({
  en: {
    title: "End the other Codex?",
    consequence:
      "Taking the thread ends that program, and any turn that it is running. The thread keeps its history. You can also quit it yourself and try again.",
    force: "End it and take over",
  },
  zh: {
    title: "结束另一个 Codex？",
    consequence: "强制接管会结束该程序及其正在进行的回合，会话的历史会保留。你也可以自行退出它后重试。",
    force: "结束并接管",
  },
})

const takeOver = (handle: string, force: boolean): Promise<Thread> =>
  run(api.threads.takeOver({ path: { handle }, payload: { force } }))

interface Takeover {
  readonly attempt: UseMutationResult<Thread, Error, string>
  /** Why it failed or, when another Codex holds the thread, the question whether to end that. */
  readonly outcome: ReactNode
}

export const useTakeOver = (onTaken: (thread: Thread) => void): Takeover => {
  const words = useWords()
  const attempt = useMutation({ mutationFn: (handle: string) => takeOver(handle, false), onSuccess: onTaken })
  const outcome =
    attempt.isError && isRefusal(attempt.error, "HeldByAnotherProcess") ? (
      <Dialog
        title={words.title}
        onClose={attempt.reset}
        action={{ label: words.force, danger: true, run: () => takeOver(attempt.variables, true).then(onTaken) }}
      >
        <Problem error={attempt.error} />
        <p>{words.consequence}</p>
      </Dialog>
    ) : (
      <Problem error={attempt.error} />
    )
  return { attempt, outcome }
}
