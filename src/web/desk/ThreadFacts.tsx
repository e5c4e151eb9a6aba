/** How a thread is described, the same in a list and over its conversation. */
import { MessageCircle, Monitor, SquareTerminal } from "lucide-react"
import { memo, type ReactNode } from "react"
import { isChat, type Surface } from "../../domain/surface.ts"
import type { Thread } from "../../domain/thread.ts"
import { Ago } from "../kit/Ago.tsx"
import { wordsHook } from "../kit/words.ts"
import { useBusyThreads } from "./live.ts"
import "./threads.css"

export const useThreadWords = wordsHook({
  en: {
    untitled: "No prompt yet",
    terminal: "Terminal",
    desk: "Desk",
    chat: (idEnd: string) => `Feishu …${idEnd}`,
    running: "Running",
    waiting: "Needs an answer",
    owner: "Owner: ",
    boundTo: (surfaces: ReadonlyArray<string>) => `Bound to ${surfaces.join(", ")}`,
    marks: { default: "Default", attached: "Attached", archived: "Archived" },
  },
  zh: {
    untitled: "还没有提问",
    terminal: "终端",
    desk: "工作台",
    chat: (idEnd) => `飞书 …${idEnd}`,
    running: "进行中",
    waiting: "等待答复",
    owner: "写入方：",
    boundTo: (surfaces) => `绑定：${surfaces.join("、")}`,
    marks: { default: "默认", attached: "已纳管", archived: "已归档" },
  },
})

/** A chat's id is long, and its end tells it apart. */
export const useSurfaceName = (): ((surface: Surface) => string) => {
  const words = useThreadWords()
  return (surface) => (isChat(surface) ? words.chat(surface.replace("feishu:", "").slice(-6)) : words[surface])
}

export const SurfaceIcon = ({ surface }: { readonly surface: Surface }): ReactNode =>
  isChat(surface) ? <MessageCircle /> : surface === "desk" ? <Monitor /> : <SquareTerminal />

export const Owner = ({ owner }: { readonly owner: Surface }): ReactNode => (
  <span className={owner === "desk" ? "badge accent" : "badge"}>
    <SurfaceIcon surface={owner} />
    {useThreadWords().owner + useSurfaceName()(owner)}
  </span>
)

export const Folder = ({ path }: { readonly path: string }): ReactNode => (
  <span title={path}>{path.split("/").at(-1)}</span>
)

export const ThreadFacts = ({ thread }: { readonly thread: Thread }): ReactNode => {
  const [words, nameOf] = [useThreadWords(), useSurfaceName()]
  return (
    <>
      <code className="handle">{thread.handle}</code>
      <Folder path={thread.workspace} />
      <Ago time={thread.lastActiveAt} />
      {thread.boundTo.length > 0 && <span>{words.boundTo(thread.boundTo.map(nameOf))}</span>}
      {(["default", "attached", "archived"] as const).map(
        (mark) =>
          thread[mark] && (
            <span key={mark} className="mark">
              {words.marks[mark]}
            </span>
          ),
      )}
    </>
  )
}

export const ThreadSummary = memo(({ thread }: { readonly thread: Thread }): ReactNode => {
  const [words, state] = [useThreadWords(), useBusyThreads()[thread.handle]]
  return (
    <span className="thread-summary">
      <span className={thread.title ? "title ellipsis" : "title muted"}>{thread.title || words.untitled}</span>
      <Owner owner={thread.owner} />
      <span className="facts">
        <ThreadFacts thread={thread} />
        {state && (
          <span className={state === "waiting" ? "badge warning" : "badge"}>
            {state === "running" && <span className="pulse" />}
            {words[state]}
          </span>
        )}
      </span>
    </span>
  )
})
