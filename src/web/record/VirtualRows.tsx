import { useVirtualizer, type VirtualItem } from "@tanstack/react-virtual"
import { type ReactNode, useEffect, useRef } from "react"
import type { Paging } from "../kit/paging.ts"
import { Loading } from "../kit/States.tsx"
import "./record.css"

interface VirtualRowsProps<Row> extends Paging {
  readonly label: string
  readonly rows: ReadonlyArray<Row>
  readonly keyOf: (row: Row) => string
  readonly usualHeight: number
  /** Keeps the end in sight as rows arrive, for a reader who is there. */
  readonly followsEnd?: boolean
  /** Under this name the place is kept, for when Back returns to the same rows. */
  readonly place?: string | undefined
  readonly children: (row: Row) => ReactNode
}

let left: { place: string; count: number; offset: number; sizes: Array<VirtualItem> } | undefined

const ROWS_AHEAD = 30
const NEAR_END_PIXELS = 40

/** The part of a page that scrolls. Only the rows near the screen are in the document. */
export const VirtualRows = <Row,>(props: VirtualRowsProps<Row>): ReactNode => {
  const { label, rows, keyOf, usualHeight, followsEnd, place, loadMore, children } = props
  const scroller = useRef<HTMLDivElement>(null)
  const before = left?.place === place && rows.length >= (left?.count ?? 0) ? left : undefined
  const atLiveEnd = useRef(false)
  // oxlint-disable-next-line react/incompatible-library -- the build has no React Compiler
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => usualHeight,
    overscan: 5,
    useFlushSync: false,
    initialOffset: before?.offset ?? 0,
    initialMeasurementsCache: before?.sizes ?? [],
  })
  useEffect(() => {
    if (place === undefined) return
    return () => {
      left = { place, count: list.options.count, offset: list.scrollOffset ?? 0, sizes: list.measurementsCache }
    }
  }, [list, place])
  const [shown, height] = [list.getVirtualItems(), list.getTotalSize()]

  const wantsMore = loadMore !== undefined && (shown.at(-1)?.index ?? 0) >= rows.length - ROWS_AHEAD
  useEffect(() => void (wantsMore && loadMore?.()), [wantsMore, loadMore])

  useEffect(() => {
    if (followsEnd && atLiveEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }, [followsEnd, height])

  return (
    <div
      ref={scroller}
      className="scroll rows"
      role="region"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atLiveEnd.current = !loadMore && scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS
      }}
    >
      <div role="list" style={{ height, paddingTop: shown[0]?.start }}>
        {shown.map(({ index }) => {
          const row = rows[index]
          return (
            row !== undefined && (
              <div key={keyOf(row)} role="listitem" data-index={index} ref={list.measureElement}>
                {children(row)}
              </div>
            )
          )
        })}
      </div>
      {loadMore && <Loading />}
    </div>
  )
}
