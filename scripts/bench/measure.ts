import { spawnSync } from "node:child_process"
import { type Engine, engines, providePostgres } from "../../test/support/postgres.ts"

/** One line of the report. Every figure is a ratio of two things measured in this run. */
export interface Row {
  readonly what: string
  readonly measured: string
  readonly ratio: number
  readonly against: string
  readonly goal: { readonly atMost: number } | { readonly atLeast: number }
}

export const percentile = (samples: ReadonlyArray<number>, share: number): number =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? NaN

export const median = (samples: ReadonlyArray<number>): number => percentile(samples, 0.5)

export const millis = (value: number): string => `${value.toFixed(1)} ms`

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Runs a program to its end, with only the given environment. */
export function run(file: string, args: ReadonlyArray<string>, env: NodeJS.ProcessEnv = {}, input = ""): string {
  const result = spawnSync(file, args, { env, input, encoding: "utf8", maxBuffer: 1 << 28 })
  if (result.status !== 0) throw new Error(`${file} ${args.join(" ")} failed: ${result.stderr}`)
  return result.stdout
}

export const timeNode = (): Promise<number> => timed(() => run(process.execPath, ["-e", "0"]))

/** Alternates a sample with `node -e 0`, so that both see the same machine, after three rounds to warm up. */
export async function againstNode(
  what: string,
  atMost: number,
  sample: (round: number) => Promise<number>,
  { rounds = 21, share = 0.5 } = {},
): Promise<Row> {
  const ours: Array<number> = []
  const node: Array<number> = []
  for (let round = 0; round < rounds + 3; round++) {
    node.push(await timeNode())
    ours.push(await sample(round))
  }
  const [time, baseline] = [percentile(ours.slice(3), share), median(node.slice(3))]
  return {
    what,
    measured: millis(time),
    ratio: time / baseline,
    against: `node, ${millis(baseline)}`,
    goal: { atMost },
  }
}

export const onEachEngine = (rowsOn: (engine: Engine) => AsyncGenerator<Row>) =>
  async function* (): AsyncGenerator<Row> {
    const stopPostgres = await providePostgres()
    try {
      for (const engine of engines) yield* rowsOn(engine)
    } finally {
      await stopPostgres()
    }
  }
