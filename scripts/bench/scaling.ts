/** What ten times the text costs each parser: on prose, and on the run of one character that scales worst. */
import { filled, type Parser, parsers, RUNS } from "../../test/support/parsers.ts"
import { millis, type Row } from "./measure.ts"
import { textSource } from "./text.ts"

/** Above the size of one card, below which text takes a shorter way. */
const USUAL = 30_000
/** Under this, the timer's noise would make the ratio. */
const FLOOR_MILLIS = 0.2

const quickest = (parser: Parser, input: string): number =>
  Math.min(
    ...Array.from({ length: 5 }, () => {
      const start = performance.now()
      parser.check(input)
      return performance.now() - start
    }),
  )

export async function* scaling(): AsyncGenerator<Row> {
  const prose = textSource().text(3000)
  for (const [name, parser] of Object.entries(parsers)) {
    const rowFor = (unit: string): Row => {
      const large = quickest(parser, filled(parser, unit, 10 * USUAL))
      const usual = Math.max(FLOOR_MILLIS, quickest(parser, filled(parser, unit, USUAL)))
      return {
        what: `${name}, 300,000 characters of ${unit === prose ? "prose" : JSON.stringify(unit)}`,
        measured: millis(large),
        ratio: large / usual,
        against: `a tenth, ${millis(usual)}`,
        // Quadratic work would give 100.
        goal: { atMost: 20 },
      }
    }
    yield rowFor(prose)
    yield RUNS.map(rowFor).reduce((worst, row) => (row.ratio > worst.ratio ? row : worst))
  }
}
