/** What ten times the text costs each parser: on prose, and on the run of one character that scales worst. */
import { filled, type Parser, parsers, RUNS } from "../../test/support/parsers.ts"
import { millis, type Row } from "./measure.ts"
import { textSource } from "./text.ts"

/** Above the size of one card, below which text takes a shorter way. */
const USUAL = 30_000

/** Processor time for one run, which other work on the machine does not lengthen. Each sample reads as much text. */
const cost = (parser: Parser, input: string, times: number): number =>
  Math.min(
    ...Array.from({ length: 3 }, () => {
      const before = process.cpuUsage()
      for (let run = 0; run < times; run++) parser.check(input)
      const { user, system } = process.cpuUsage(before)
      return (user + system) / 1000 / times
    }),
  )

export async function* scaling(): AsyncGenerator<Row> {
  const prose = textSource().text(3000)
  for (const [name, parser] of Object.entries(parsers)) {
    const rowFor = (unit: string): Row => {
      const large = cost(parser, filled(parser, unit, 10 * USUAL), 1)
      const usual = cost(parser, filled(parser, unit, USUAL), 10)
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
