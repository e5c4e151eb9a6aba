import { type ReactNode, Suspense, use, useCallback } from "react"

interface RowsProps<A> {
  readonly label: string
  readonly rows: ReadonlyArray<A>
  readonly keyOf: (row: A) => string
  /** Names the list, so that Back returns to the same place in it. */
  readonly place?: string
  readonly children: (row: A) => ReactNode
}

const FEW = 50

const offsets = new Map<string | undefined, number>()

const FirstRows = <A,>({ label, rows, keyOf, place, children }: RowsProps<A>): ReactNode => (
  <div
    className="scroll"
    role="list"
    aria-label={label}
    ref={useCallback((list: HTMLElement | null) => list?.scrollTo(0, offsets.get(place) ?? 0), [place])}
    onScroll={({ currentTarget }) => place && offsets.set(place, currentTarget.scrollTop)}
  >
    {rows.slice(0, FEW).map((row) => (
      <div key={keyOf(row)} role="listitem">
        {children(row)}
      </div>
    ))}
  </div>
)

let virtualRows: Promise<typeof import("../record/VirtualRows.tsx")> | undefined
const loadVirtualRows = () => (virtualRows ??= import("../record/VirtualRows.tsx"))

const ManyRows = <A,>(props: RowsProps<A>): ReactNode => {
  const { VirtualRows } = use(loadVirtualRows())
  return <VirtualRows usualHeight={70} {...props} />
}

/** A scrolling list of any length. Its first rows do not wait for the script that a long one needs. */
export const Rows = <A,>(props: RowsProps<A>): ReactNode => (
  <Suspense fallback={<FirstRows {...props} />}>
    {props.rows.length > FEW ? <ManyRows {...props} /> : <FirstRows {...props} />}
  </Suspense>
)
