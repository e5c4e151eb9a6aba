/** What a screen shows when it has nothing yet, nothing at all, or a failure. */
import type { UseQueryResult } from "@tanstack/react-query"
import { CircleAlert, type LucideIcon, WifiOff } from "lucide-react"
import { createContext, type ReactNode, use } from "react"
import { isUnreachable } from "./client.ts"
import { Sentence } from "./Sentence.tsx"
import { type Language, language, wordsHook } from "./words.ts"

const useWords = wordsHook({
  en: {
    loading: "Loading",
    failed: "This could not be loaded",
    retry: "Try again",
    unreachable: "No answer came. Check the connection.",
    unexpected: "Something went wrong. Check the connection, and reload the page.",
  },
  zh: {
    loading: "正在加载",
    failed: "加载失败",
    retry: "重试",
    unreachable: "没有收到回应，请检查连接。",
    unexpected: "出现错误，请检查连接并刷新页面。",
  },
})

/** Words one of an API's own failures, or gives nothing for any other. */
export type DescribeFailure = (error: unknown, language: Language) => string | undefined

export const FailureWords = createContext<DescribeFailure>(() => undefined)

const useFailureText = (error: unknown): string => {
  const words = useWords()
  return use(FailureWords)(error, language.use()) ?? (isUnreachable(error) ? words.unreachable : words.unexpected)
}

interface EmptyProps {
  readonly icon: LucideIcon
  readonly title: string
  readonly children?: ReactNode
}

export const Empty = ({ icon: Icon, title, children }: EmptyProps): ReactNode => (
  <div className="empty">
    <Icon />
    <h2>{title}</h2>
    {children}
  </div>
)

export const Loading = (): ReactNode => (
  <div className="skeleton" role="status" aria-label={useWords().loading}>
    <span />
    <span />
    <span />
  </div>
)

/** Beside the control whose action failed. */
export const Problem = ({ error }: { readonly error: unknown }): ReactNode => {
  const text = useFailureText(error)
  return error ? (
    <p className="notice danger" role="alert">
      <CircleAlert />
      <Sentence>{text}</Sentence>
    </p>
  ) : null
}

export const Failure = ({ error, retry }: { readonly error: unknown; readonly retry: () => unknown }): ReactNode => {
  const words = useWords()
  return (
    <Empty icon={isUnreachable(error) ? WifiOff : CircleAlert} title={words.failed}>
      <p role="alert">
        <Sentence>{useFailureText(error)}</Sentence>
      </p>
      <button onClick={() => retry()}>{words.retry}</button>
    </Empty>
  )
}

interface LoadedProps<A> {
  readonly query: Pick<UseQueryResult<A>, "data" | "error" | "refetch">
  /** Goes around the loading and failure states. */
  readonly frame?: (state: ReactNode) => ReactNode
  readonly children: (data: A) => ReactNode
}

/** What was loaded stays while the connection is down, and goes as soon as the server refuses it. */
export const Loaded = <A,>({
  query: { data, error, refetch },
  frame = (state) => state,
  children,
}: LoadedProps<A>): ReactNode => {
  if (error && (data === undefined || !isUnreachable(error))) return frame(<Failure error={error} retry={refetch} />)
  return data === undefined ? frame(<Loading />) : children(data)
}
