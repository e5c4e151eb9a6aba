import { useInfiniteQuery } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { Link } from "wouter"
import { isUnreachable, run } from "../../kit/client.ts"
import { Page } from "../../kit/Page.tsx"
import { moreOf } from "../../kit/paging.ts"
import { Loaded } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { AudienceMark, Origin, StateMark } from "../../record/marks.tsx"
import { TaskEvents } from "../../record/TaskEvents.tsx"
import { useTitleOf } from "../../record/TaskList.tsx"
import { api, STORED } from "../api.ts"
import { Exclusion } from "./Exclusion.tsx"
import { useReasons } from "./reasons.ts"

const useWords = wordsHook({
  en: {
    task: "Task",
    thread: "Open thread",
    excluded: "This task is excluded, so nothing more of it is captured.",
    local: (reason: string) => `Its latest turn stays on this device: ${reason}.`,
  },
  zh: {
    task: "任务",
    thread: "打开会话",
    excluded: "此任务已被排除，不再记录新内容。",
    local: (reason) => `最新一轮仅保存在本机：${reason}。`,
  },
})

export default function JournalTaskPage({ id }: { readonly id: string }): ReactNode {
  const [words, why, titleOf] = [useWords(), useReasons(), useTitleOf()]
  const query = useInfiniteQuery({
    queryKey: [STORED, "task", id],
    queryFn: ({ pageParam, signal }) =>
      run(api.record.task({ path: { task: id }, urlParams: { cursor: pageParam || undefined } }), signal),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => ({ task: pages[0]?.task, events: pages.flatMap(({ events }) => events) }),
  })
  const loadMore = moreOf(query)
  const task = query.isError && !isUnreachable(query.error) ? undefined : query.data?.task
  const facts = task && (
    <>
      <Origin task={task} show={["project", "branch"]} />
      {!task.excluded && <StateMark state={task.state} />}
      {/* The journal knows only of routes. Turns may have been shared from elsewhere. */}
      {task.sharedWith && <AudienceMark sharedWith={task.sharedWith} />}
    </>
  )
  const actions = task && (
    <>
      {task.handle && (
        <Link className="button" href={`/threads/${task.handle}`}>
          {words.thread}
        </Link>
      )}
      <Exclusion name={titleOf(task)} subject={{ task: task.id }} excluded={task.excluded} />
    </>
  )
  return (
    <Page title={task ? titleOf(task) : words.task} back="/journal" facts={facts} actions={actions}>
      {task?.excluded && <p className="notice warning banner">{words.excluded}</p>}
      {task?.staysLocal && <p className="notice banner">{words.local(why.reason[task.staysLocal])}</p>}
      <Loaded query={query}>
        {({ task, events }) =>
          task && (
            <TaskEvents
              events={events}

              // No answer will be captured, so none is promised.
              state={task.excluded ? "turn_finished" : task.state}
              loadMore={loadMore}
            />
          )
        }
      </Loaded>
    </Page>
  )
}
