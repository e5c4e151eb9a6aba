/** Tables that fit the terminal. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { clipToWidth, columnsTable, width } from "./text.ts"

export interface Screen {
  readonly now: number
  /** Absent in a pipe, where nothing is cut. */
  readonly columns: number | undefined
}

export const currentScreen: Effect.Effect<Screen> = Effect.map(Clock.currentTimeMillis, (now) => ({
  now,
  columns: process.stdout.columns,
}))

export interface Column<Row> {
  readonly heading: string
  readonly cell: (row: Row) => string
}

/** Leaves out a column that is `false`, and cuts the last, so that each row fits one line. */
export const fittedTable = <Row>(
  rows: ReadonlyArray<Row>,
  screen: Screen,
  columns: ReadonlyArray<Column<Row> | false>,
): string => {
  const shown = columns.filter((column) => column !== false)
  const text = columnsTable(shown.map(({ heading, cell }) => [heading].concat(rows.map(cell))))
  if (!screen.columns) return text
  const lines = text.split("\n")
  // On a narrow terminal a wrapped row is better than one without its title.
  const room = Math.max(screen.columns, width(lines[0] ?? "") + 20)
  return lines.map((line) => clipToWidth(line, room)).join("\n")
}
