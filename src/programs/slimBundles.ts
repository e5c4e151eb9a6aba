/**
 * Commands that run from a bundle of their own. In the whole bundle a command still pays to read the rest, and to set
 * up every part of Effect that any other command uses. Any other spelling of these, and every other command, runs there.
 */
export interface SlimBundle {
  readonly name: string
  /** The words that a command line begins with. */
  readonly commands: ReadonlyArray<string>
  /** What those load through an `import()` in `cli/commands.ts`, `programs/cli.ts` and `programs/bundles/host.ts`. */
  readonly loads: ReadonlyArray<string>
  readonly v8Flags: string
}

/** Such a run ends before optimised code or a full collection could repay their cost. */
const SHORT_LIVED = "--no-turbofan --no-incremental-marking"

export const slimBundles: ReadonlyArray<SlimBundle> = [
  {
    name: "threads",
    commands: ["threads"],
    loads: ["./threads/listThreads.ts", "./bundles/registry.ts"],
    v8Flags: SHORT_LIVED,
  },
  {
    name: "record",
    commands: [
      "tasks",
      "show",
      "sync status",
      "share list",
      "team list",
      "account list",
      "device list",
      "project list",
    ],
    loads: [
      "record/tasks",
      "record/show",
      "sync/sync",
      "teams/share",
      "teams/team",
      "sync/account",
      "sync/device",
      "record/project",
      "bundles/reading",
      "bundles/record",
    ].map((module) => `./${module}.ts`),
    v8Flags: SHORT_LIVED,
  },
  {
    name: "local",
    commands: ["status", "assistant list"],
    loads: [
      "./host/status.ts",
      "./threads/assistant.ts",
      "./bundles/setUp.ts",
      "./bundles/feishu.ts",
      "./bundles/threads.ts",
    ],
    v8Flags: SHORT_LIVED,
  },
  {
    name: "host",
    commands: ["host", "start"],
    loads: [
      "./host/host.ts",
      "./bundles/setUp.ts",
      "./bundles/host.ts",
      "./bundles/feishu.ts",
      "../host.ts",
      "../../cli/host/detach.ts",
    ],
    // It mostly waits, and V8 would otherwise keep a heap that is sized for its start.
    v8Flags: "--optimize-for-size",
  },
]
