import type { HooksNotLoaded } from "../../codex/hooks.ts"
import type { HooksFileBroken } from "../../codex/hooksFile.ts"
import { idPrefix } from "../../domain/naming.ts"
import type { AmbiguousTask, UnknownCursor, UnknownProject, UnknownTask } from "../../record/Journal.ts"
import type { SpoolUnusable } from "../../record/Spool.ts"
import { quoted, type Wording } from "./wording.ts"

export type CaptureFailure =
  (HooksFileBroken | HooksNotLoaded | SpoolUnusable) | (UnknownTask | AmbiguousTask | UnknownProject | UnknownCursor)

export const captureWording: Wording<CaptureFailure> = {
  HooksFileBroken: ({ path, reason }) =>
    `${path} is broken (${reason}), and was left as it is. Correct it and try again.`,
  HooksNotLoaded: ({ path, reason }) =>
    reason === null
      ? `Codex does not load hooks from ${path}, which was left as it is. Check that config.toml beside it does not switch hooks off.`
      : `Codex refuses ${path} (${quoted(reason)}), which was left as it is. Correct it and try again.`,
  SpoolUnusable: ({ path, reason }) =>
    `Ally cannot use ${path} (${quoted(reason)}). Check its permissions and the disk's free space.`,
  UnknownTask: ({ typed }) =>
    idPrefix(typed) === undefined
      ? `No task has the id "${typed}". Give at least the first six digits of one that \`ally tasks\` lists.`
      : `No task has the id "${typed}". See \`ally tasks\`. One that was never uploaded needs --local, and a teammate's needs --team.`,
  AmbiguousTask: ({ typed, candidates }) =>
    `Several tasks begin with "${typed}". Give more of the id:\n  ${candidates.join("\n  ")}`,
  UnknownProject: ({ typed }) =>
    `No project has the alias, id or folder "${typed}". Give its alias as \`ally tasks\` shows it.`,
  UnknownCursor: () => "That cursor is not from this listing. Run the command again without --cursor.",
}
