import { useVirtualizer } from "@tanstack/react-virtual"
import { type ReactNode, useCallback, useEffect } from "react"
import type { History } from "../../protocol/desk/conversation.ts"
import { Turn } from "./Turn.tsx"

const USUAL_HEIGHT = 180
const TURNS_AHEAD = 8

interface VirtualTurnsProps {
  readonly history: History
  readonly scroller: HTMLElement
  /** Absent while a page is on its way. */
  readonly loadOlder: ((cursor: string) => void) | undefined
}

/** Only the turns near the screen are in the document. */
export default function VirtualTurns({ history: { turns, older }, scroller, loadOlder }: VirtualTurnsProps): ReactNode {
  // oxlint-disable-next-line react/incompatible-library -- the build has no React Compiler
  const list = useVirtualizer({
    count: turns.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => turns[index]?.id ?? index, [turns]),
    estimateSize: () => USUAL_HEIGHT,
    initialOffset: () => turns.length * USUAL_HEIGHT,
    overscan: 4,
    // Earlier turns then arrive above without moving what is being read.
    anchorTo: "end",
  })
  const rows = list.getVirtualItems()

  const wanted = (rows[0]?.index ?? Infinity) < TURNS_AHEAD ? older : null
  useEffect(() => void (wanted === null || loadOlder?.(wanted)), [wanted, loadOlder])

  return (
    <div className="virtual" style={{ height: list.getTotalSize() }}>
      {rows.map(({ key, index, start }) => (
        <article key={key} className="turn" ref={list.measureElement} data-index={index} style={{ top: start }}>
          {turns[index] && <Turn turn={turns[index]} />}
        </article>
      ))}
    </div>
  )
}
