import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query"
import { NotebookText, SearchX } from "lucide-react"
import type { ReactNode } from "react"
import { Link } from "wouter"
import { LIMITS } from "../../../domain/event.ts"
import { run } from "../../kit/client.ts"
import { Page } from "../../kit/Page.tsx"
import { moreOf } from "../../kit/paging.ts"
import { Empty, Loaded } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { SearchBox, useSearch } from "../../record/SearchBox.tsx"
import { TaskList } from "../../record/TaskList.tsx"
import { api, STORED } from "../api.ts"

const useWords = wordsHook({
  en: {
    title: "Journal",
    about: "What this machine has recorded",
    none: "Nothing recorded yet",
    noneHint: "Once recording is on, your prompts and Codex's final answers appear here.",
    setUp: "Set up recording",
    noMatch: "No task matches",
    local: "On this device only",
    excluded: "Excluded",
  },
  zh: {
    title: "日志",
    about: "本机记录的内容",
    none: "还没有记录",
    noneHint: "开启记录后，你的提问和 Codex 的最终回答会出现在这里。",
    setUp: "设置记录",
    noMatch: "没有匹配的任务",
    local: "仅在本机",
    excluded: "已排除",
  },
})

export default function JournalPage(): ReactNode {
  const [words, search] = [useWords(), useSearch()]
  const pages = useInfiniteQuery({
    queryKey: [STORED, "journal", search],
    queryFn: ({ pageParam, signal }) =>
      run(api.record.tasks({ urlParams: { search, cursor: pageParam || undefined, limit: LIMITS.pageSize } }), signal),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  })
  const tasks = pages.data?.pages.flatMap((page) => page.tasks) ?? []
  const loadMore = moreOf(pages)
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
    <Page title={words.title} facts={words.about}>
      <search className="filters">
        <SearchBox />
      </search>
      <Loaded query={pages}>
        {() =>
          tasks.length === 0 ? (
            empty
          ) : (
            <TaskList
              key={search}
              place={`/journal?${search}`}
              tasks={tasks}
              href={({ id }) => `/journal/${id}`}
              loadMore={loadMore}
              facts={({ handle, staysLocal, excluded }) => (
                <>
                  {handle && <code>{handle}</code>}
                  {staysLocal && <span className="badge">{words.local}</span>}
                  {excluded && <span className="badge warning">{words.excluded}</span>}
                </>
              )}
            />
          )
        }
      </Loaded>
    </Page>
  )
}
