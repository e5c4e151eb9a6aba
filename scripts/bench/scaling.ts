/** What ten times the text costs each parser: on prose, and on the run of one character that scales worst. */
import { filled, type Parser, parsers, RUNS } from "../../test/support/parsers.ts"
import { millis, type Row } from "./measure.ts"
import { textSource } from "./text.ts"

/**
 * V8 gives each string of over 128 KiB fresh pages of its own. That one step triples what a character costs even in a
 * bare `JSON.parse`, and says nothing of how work grows, so both sizes lie above it.
 */
const SMALL = 140_000

/** Processor time for one run, which other work on the machine does not lengthen. Each sample reads as much text. */
const cost = (parser: Parser, input: string, times: number, samples: number): number =>
  Math.min(
    ...Array.from({ length: samples }, () => {
      const before = process.cpuUsage()
      for (let run = 0; run < times; run++) parser.check(input)
      const { user, system } = process.cpuUsage(before)
      return (user + system) / 1000 / times
    }),
  )

export async function* scaling(): AsyncGenerator<Row> {
  const prose = textSource().text(3000)
  for (const [name, parser] of Object.entries(parsers)) {
    const measure = (unit: string, samples: number) => {
      const large = cost(parser, filled(parser, unit, 10 * SMALL), 1, samples)
      const small = cost(parser, filled(parser, unit, SMALL), 10, samples)
      return { unit, large, small, ratio: large / small }
    }
    const worstFirst = (units: ReadonlyArray<string>, samples: number) =>
      units.map((unit) => measure(unit, samples)).toSorted((a, b) => b.ratio - a.ratio)

    const suspects = worstFirst(RUNS, 1).map(({ unit }) => unit)
    for (const { unit, large, small, ratio } of [measure(prose, 3), worstFirst(suspects.slice(0, 3), 3)[0]]) {
      yield {
        what: `${name}, 1,400,000 characters of ${unit === prose ? "prose" : JSON.stringify(unit)}`,
        measured: millis(large),
        ratio,
        against: `a tenth, ${millis(small)}`,
        // Quadratic work would give 100.
        goal: { atMost: 20 },
      }
    }
  }
}
