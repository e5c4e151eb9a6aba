import { useInfiniteQuery, useMutation } from "@tanstack/react-query"
import type { ReactNode } from "react"
import { Link } from "wouter"
import type { JournalTask } from "../../../protocol/desk/record.ts"
import { run } from "../../kit/client.ts"
import { Page } from "../../kit/Shell.tsx"
import { Loaded, Problem } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { AudienceMark } from "../../record/marks.tsx"
import { TaskEvents } from "../../record/TaskEvents.tsx"
import { useTitleOf } from "../../record/TaskList.tsx"
import { api, STORED } from "../api.ts"
import { useReasons } from "./reasons.ts"

const useWords = wordsHook({
  en: {
    task: "Task",
    thread: "Open thread",
    exclude: "Exclude",
    include: "Include",
    excluded: "This task is excluded, so nothing more of it is captured.",
    local: (reason: string) => `Its latest turn stays on this device: ${reason}.`,
  },
  zh: {
    task: "任务",
    thread: "打开会话",
    exclude: "排除",
    include: "取消排除",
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
  const toggle = useMutation({
    mutationFn: ({ id, excluded }: JournalTask) =>
      run(api.record.setExcluded({ payload: { subject: { task: id }, excluded: !excluded } })),
  })
  const task = query.isError ? undefined : query.data?.task
  const facts = task && (
    <>
      <span>{task.project}</span>
      {task.branch && <code>{task.branch}</code>}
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
      <button onClick={() => toggle.mutate(task)}>{task.excluded ? words.include : words.exclude}</button>
    </>
  )
  return (
    <Page title={task ? titleOf(task) : words.task} back="/journal" facts={facts} actions={actions}>
      <Problem error={toggle.error} />
      {task?.excluded && <p className="notice warning banner">{words.excluded}</p>}
      {task?.staysLocal && <p className="notice banner">{words.local(why.reason[task.staysLocal])}</p>}
      <Loaded query={query}>
        {({ task, events }) =>
          task && (
            <TaskEvents
              events={events}
              state={task.state}
              loadMore={query.hasNextPage ? () => query.fetchNextPage({ cancelRefetch: false }) : undefined}
            />
          )
        }
      </Loaded>
    </Page>
  )
}
