/** The spool on disk. Calls are synchronous, because most run while the database's write lock is held. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as fs from "node:fs"
import { basename, join } from "node:path"
import { CURRENT, GONE, PROGRAM, WHOLE_SUFFIX } from "../../codex/hooksLine.ts"
import { randomId } from "../../domain/digest.ts"
import { rootReason } from "../../sql/errors.ts"

export class SpoolUnusable extends Schema.TaggedError<SpoolUnusable>()("SpoolUnusable", {
  path: Schema.String,
  reason: Schema.String,
}) {}

export interface SpoolFile {
  readonly folder: string
  /** From the spool's root. */
  readonly name: string
  readonly bytes: number
  /** When the hook ran, in milliseconds with a fraction. */
  readonly writtenAt: number
  /** False if its hook was cut short. */
  readonly whole: boolean
}

/** Far longer than Codex lets a hook run. */
const ABANDONED_AFTER_MILLIS = 10 * 60 * 1000

/** Where bad files go. It stands for no policy, and nothing in it is taken in. */
const SET_ASIDE = "set-aside"
/** Long enough to rescue a file's text, and no longer, since it is unmasked. */
const KEEP_ASIDE_MILLIS = 7 * 24 * 60 * 60 * 1000

const onDisk = <A>(path: string, work: () => A): Effect.Effect<A, SpoolUnusable> =>
  Effect.try({ try: work, catch: (error) => new SpoolUnusable({ path, reason: rootReason(error) }) })

/** Another process may take a file or remove a folder at any moment. */
const unlessGone = <A>(work: () => A): A | undefined => {
  try {
    return work()
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return undefined
    throw error
  }
}

const entriesOf = (path: string): Array<fs.Dirent> =>
  unlessGone(() => fs.readdirSync(path, { withFileTypes: true })) ?? []

const foldersOf = (root: string): Array<string> =>
  entriesOf(root).flatMap((entry) => (entry.isDirectory() && entry.name !== SET_ASIDE ? entry.name : []))

const linked = (root: string): string | undefined =>
  fs.existsSync(join(root, CURRENT)) ? unlessGone(() => fs.readlinkSync(join(root, CURRENT))) : undefined

export const currentFolder = (root: string): Effect.Effect<string | undefined, SpoolUnusable> =>
  onDisk(root, () => linked(root))

// A hook may have entered the folder and not written yet. The new date keeps the folder from being swept under it.
const retire = (root: string): void => unlessGone(() => fs.utimesSync(join(root, CURRENT), new Date(), new Date()))

/** A folder is named `<id>`, or `<id>-<id of the folder that it follows>`. */
export const idsOf = (folder: string): { readonly own: string; readonly follows: string | undefined } => {
  const [own = "", follows] = folder.split("-")
  return { own, follows }
}

/** Makes a folder, moves the link to it in one step, and gives its name. */
export const openFreshFolder = (root: string, follows?: string): Effect.Effect<string, SpoolUnusable> =>
  onDisk(root, () => {
    const folder = follows === undefined ? randomId() : `${randomId()}-${idsOf(follows).own}`
    const draft = join(root, "next")
    fs.mkdirSync(join(root, folder), { recursive: true, mode: 0o700 })
    retire(root)
    fs.rmSync(draft, { force: true })
    fs.symlinkSync(folder, draft)
    fs.renameSync(draft, join(root, CURRENT))
    // A power cut must not bring back the old link once the change has committed.
    const handle = fs.openSync(root, "r")
    try {
      fs.fsyncSync(handle)
    } finally {
      fs.closeSync(handle)
    }
    return folder
  })

/** Tells hooks which install drains the spool: the one that is running. */
export const linkProgram = (root: string): Effect.Effect<void, SpoolUnusable> =>
  onDisk(root, () => {
    const [link, draft] = [join(root, PROGRAM), join(root, `${PROGRAM}.${process.pid}`)]
    const program = unlessGone(() => fs.realpathSync(process.argv[1] ?? process.execPath))
    // A host can outlive its install.
    if (program === undefined) return
    if (unlessGone(() => fs.readlinkSync(link)) !== program) {
      fs.rmSync(draft, { force: true })
      fs.symlinkSync(program, draft)
      fs.renameSync(draft, link)
    }
    fs.rmSync(join(root, GONE), { force: true })
  })

/** Without the link, hooks write nothing. */
export const closeCurrent = (root: string): Effect.Effect<void, SpoolUnusable> =>
  onDisk(root, () => {
    retire(root)
    unlessGone(() => fs.unlinkSync(join(root, CURRENT)))
  })

const listFiles = (root: string, now: number): Effect.Effect<Array<SpoolFile>, SpoolUnusable> =>
  onDisk(root, () => {
    const found = new Map<string, SpoolFile>()
    const look = (until: number): void => {
      for (const folder of foldersOf(root)) {
        for (const entry of entriesOf(join(root, folder))) {
          const name = `${folder}/${entry.name}`
          if (!entry.isFile() || entry.name.startsWith(".") || found.has(name)) continue
          const stats = fs.statSync(join(root, name), { throwIfNoEntry: false })
          const whole = name.endsWith(WHOLE_SUFFIX)
          if (stats === undefined || stats.mtimeMs > (whole ? until : now - ABANDONED_AFTER_MILLIS)) continue
          found.set(name, { folder, name, bytes: stats.size, writtenAt: stats.mtimeMs, whole })
        }
      }
    }
    look(Infinity)
    // A listing made while hooks run can hold a prompt and miss the SessionStart before it.
    if (found.size > 0) look([...found.values()].reduce((latest, file) => Math.max(latest, file.writtenAt), 0))
    return [...found.values()].sort((a, b) => a.writtenAt - b.writtenAt)
  })

/** The files to take in, oldest first. With any file come all that were written before it. */
export const waitingFiles = (root: string, now: number): Effect.Effect<Array<SpoolFile>, SpoolUnusable> =>
  Effect.flatMap(listFiles(root, now), (files) => {
    const unfinished = new Set(files.flatMap(({ name, whole }) => (whole ? [] : name)))
    if (unfinished.size === 0) return Effect.succeed(files)
    // After a sleep or a leap of the clock, a file looks abandoned while its hook is still writing it.
    return Effect.map(Effect.delay(listFiles(root, now), "2 seconds"), (later) =>
      later.filter(({ name, whole }) => whole || unfinished.has(name)),
    )
  })

/** Nothing if the file is gone. */
export const readSpoolFile = (root: string, { name }: SpoolFile): Effect.Effect<string | undefined, SpoolUnusable> =>
  onDisk(root, () => unlessGone(() => fs.readFileSync(join(root, name), "utf8")))

export const isInSpool = (root: string, name: string): boolean => fs.existsSync(join(root, name))

export const removeFiles = (root: string, files: ReadonlyArray<SpoolFile>): Effect.Effect<void, SpoolUnusable> =>
  onDisk(root, () => files.forEach(({ name }) => unlessGone(() => fs.unlinkSync(join(root, name)))))

/** A file's new name begins with `now`, so one rename both moves and dates it. */
export const setAside = (root: string, { name }: SpoolFile, now: number): Effect.Effect<void, SpoolUnusable> =>
  onDisk(root, () => {
    fs.mkdirSync(join(root, SET_ASIDE), { recursive: true, mode: 0o700 })
    unlessGone(() => fs.renameSync(join(root, name), join(root, SET_ASIDE, `${now}-${basename(name)}`)))
  })

const expireSetAside = (root: string, now: number): void => {
  for (const entry of entriesOf(join(root, SET_ASIDE))) {
    const expired = entry.isFile() && Number(/^(\d{13})-/.exec(entry.name)?.[1]) <= now - KEEP_ASIDE_MILLIS
    if (expired) unlessGone(() => fs.unlinkSync(join(root, SET_ASIDE, entry.name)))
  }
}

/**
 * Removes what was set aside long ago, and the empty folders that no hook can still be in. Gives those folders.
 * The `latest` ones stay however old they look, since a sleep or a leap of the clock ages a folder with a hook in it.
 */
export const sweepFolders = (
  root: string,
  now: number,
  latest: ReadonlyArray<string>,
): Effect.Effect<Array<string>, SpoolUnusable> =>
  onDisk(root, () => {
    expireSetAside(root, now)
    const kept = [linked(root), ...latest]
    const spent = foldersOf(root).filter((folder) => {
      const changedAt = fs.statSync(join(root, folder), { throwIfNoEntry: false })?.mtimeMs ?? now
      return !kept.includes(folder) && changedAt < now - ABANDONED_AFTER_MILLIS && !entriesOf(join(root, folder)).length
    })
    for (const folder of spent) unlessGone(() => fs.rmdirSync(join(root, folder)))
    return spent
  })

/** Emits once the watch has begun, whenever there may be new files, and hourly. A burst comes out as one. */
export const spoolChanges = (root: string): Stream.Stream<void, SpoolUnusable> =>
  Stream.asyncPush<void, SpoolUnusable>(
    Effect.fnUntraced(function* (emit) {
      const watchers = new Map<string, fs.FSWatcher>()
      const fail = (error: unknown): void => emit.fail(new SpoolUnusable({ path: root, reason: rootReason(error) }))
      const watch = (folder: string, listener: (event: string, name: string | null) => void): void => {
        if (watchers.has(folder)) return
        unlessGone(() => watchers.set(folder, fs.watch(join(root, folder), listener).on("error", fail)))
      }
      const followFolders = (): void => {
        try {
          const folders = new Set(foldersOf(root))
          for (const [folder, watcher] of watchers) {
            if (folder !== "." && !folders.has(folder) && watchers.delete(folder)) watcher.close()
          }
          if (!fs.existsSync(root)) return fail("the folder was removed")
          watch(".", followFolders)
          for (const folder of folders) watch(folder, (_, name) => name?.endsWith(WHOLE_SUFFIX) && emit.single())
          emit.single()
        } catch (error) {
          fail(error)
        }
      }
      yield* Effect.addFinalizer(() => Effect.sync(() => watchers.forEach((watcher) => watcher.close())))
      yield* onDisk(root, () => fs.mkdirSync(root, { recursive: true, mode: 0o700 }))
      followFolders()
      // What was set aside must expire on an idle host too.
      yield* Effect.sync(() => emit.single()).pipe(Effect.delay("1 hour"), Effect.forever, Effect.forkScoped)
    }),
    { bufferSize: 1, strategy: "sliding" },
  )
