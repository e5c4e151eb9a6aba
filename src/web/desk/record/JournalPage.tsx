import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query"
import { NotebookText, SearchX } from "lucide-react"
import type { ReactNode } from "react"
import { Link, useSearchParams } from "wouter"
import { LIMITS } from "../../../domain/event.ts"
import { run } from "../../kit/client.ts"
import { field } from "../../kit/Dialog.tsx"
import { Page } from "../../kit/Shell.tsx"
import { Empty, Loaded } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { TaskList } from "../../record/TaskList.tsx"
import { api, STORED } from "../api.ts"

const useWords = wordsHook({
  en: {
    title: "Journal",
    about: "What this machine has recorded",
    search: "Search",
    none: "Nothing recorded yet",
    noneHint: "Once recording is on, your prompts and Codex's final answers appear here.",
    setUp: "Set up recording",
    noMatch: "No task matches",
    local: "On this device only",
  },
  zh: {
    title: "日志",
    about: "本机记录的内容",
    search: "搜索",
    none: "还没有记录",
    noneHint: "开启记录后，你的提问和 Codex 的最终回答会出现在这里。",
    setUp: "设置记录",
    noMatch: "没有匹配的任务",
    local: "仅在本机",
  },
})

export default function JournalPage(): ReactNode {
  const [words, [params, setParams]] = [useWords(), useSearchParams()]
  const search = params.get("search")?.trim().slice(0, LIMITS.nameCharacters) || undefined
  const pages = useInfiniteQuery({
    queryKey: [STORED, "journal", search],
    queryFn: ({ pageParam, signal }) =>
      run(api.record.tasks({ urlParams: { search, cursor: pageParam || undefined, limit: LIMITS.pageSize } }), signal),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ tasks }) => tasks),
    placeholderData: keepPreviousData,
  })
  const form = (
    <form role="search" action={(data) => setParams(field(data, "search") ? { search: field(data, "search") } : {})}>
      <input
        key={search}
        type="search"
        name="search"
        defaultValue={search}
        placeholder={words.search}
        aria-label={words.search}
      />
    </form>
  )
  const empty = search ? (
    <Empty icon={SearchX} title={words.noMatch} />
  ) : (
    <Empty icon={NotebookText} title={words.none}>
      <p>{words.noneHint}</p>
      <Link className="button" href="/sync">
        {words.setUp}
      </Link>
    </Empty>
  )
  return (
    <Page title={words.title} facts={words.about} actions={form}>
      <Loaded query={pages}>
        {(tasks) =>
          tasks.length === 0 ? (
            empty
          ) : (
            <TaskList
              tasks={tasks}
              href={({ id }) => `/journal/${id}`}
              loadMore={pages.hasNextPage ? () => pages.fetchNextPage({ cancelRefetch: false }) : undefined}
              facts={({ handle, staysLocal }) => (
                <>
                  {handle && <code>{handle}</code>}
                  {staysLocal && <span className="badge">{words.local}</span>}
                </>
              )}
            />
          )
        }
      </Loaded>
    </Page>
  )
}
