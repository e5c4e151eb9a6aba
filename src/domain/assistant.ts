/** Which assistant and which workspace a person means. Like thread selection, it never guesses between two. */
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import {
  AmbiguousAssistant,
  InvalidAssistantName,
  NoAssistant,
  OutsideWorkspaces,
  UnknownAssistant,
  UnknownWorkspace,
} from "./errors.ts"
import { AssistantName } from "./ids.ts"
import { foldTyped, oneLine } from "./text.ts"

export const Assistant = Schema.Struct({
  name: AssistantName,
  /** Real paths. The first is the default. */
  workspaces: Schema.NonEmptyArray(Schema.String),
  codexHome: Schema.String,
})
export type Assistant = typeof Assistant.Type

export type AssistantChoiceError = NoAssistant | UnknownAssistant | AmbiguousAssistant

export const folderName = (folder: string): string => folder.slice(folder.lastIndexOf("/") + 1)

/** A name is also a folder name and a word in commands that people paste, so it holds nothing a shell would read. */
export const readAssistantName = (typed: string): Either.Either<AssistantName, InvalidAssistantName> => {
  const name = foldTyped(typed)
  return /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,39}$/u.test(name)
    ? Either.right(AssistantName.make(name))
    : Either.left(new InvalidAssistantName({ typed: oneLine(typed, 60) }))
}

export const assistantNameFor = (folder: string): AssistantName => {
  const words = foldTyped(folderName(folder)).match(/[\p{L}\p{N}]+/gu) ?? []
  return Either.getOrElse(readAssistantName(words.join("-")), () => AssistantName.make("main"))
}

export const isInside = (folder: string, parent: string): boolean =>
  folder === parent || folder.startsWith(parent.endsWith("/") ? parent : `${parent}/`)

/** The innermost workspace that holds `folder`. */
const workspaceHolding = (assistant: Assistant, folder: string): string | undefined =>
  assistant.workspaces.filter((workspace) => isInside(folder, workspace)).sort((a, b) => b.length - a.length)[0]

export const namedAssistant = (
  assistants: ReadonlyArray<Assistant>,
  typed: string,
): Either.Either<Assistant, UnknownAssistant> =>
  Either.fromNullable(
    assistants.find(({ name }) => name === foldTyped(typed)),
    () => new UnknownAssistant({ assistant: oneLine(typed, 60), known: assistants.map(({ name }) => name) }),
  )

export const selectAssistant = (
  assistants: ReadonlyArray<Assistant>,
  typedName: string | undefined,
  folder: string,
): Either.Either<Assistant, AssistantChoiceError> => {
  if (typedName !== undefined) return namedAssistant(assistants, typedName)
  if (assistants.length === 0) return Either.left(new NoAssistant())
  const fitting = assistants.length === 1 ? assistants : assistants.filter((each) => workspaceHolding(each, folder))
  const [only, second] = fitting
  if (only !== undefined && second === undefined) return Either.right(only)
  return Either.left(new AmbiguousAssistant({ candidates: (second ? fitting : assistants).map(({ name }) => name) }))
}

/** Where a thread begun from `folder` works. The default workspace is no surprise only if the assistant was named. */
export const workspaceForFolder = (
  assistant: Assistant,
  folder: string,
  assistantWasNamed: boolean,
): Either.Either<string, OutsideWorkspaces> =>
  Either.fromNullable(
    workspaceHolding(assistant, folder) ?? (assistantWasNamed ? assistant.workspaces[0] : undefined),
    () => new OutsideWorkspaces({ assistant: assistant.name, folder }),
  )

/** A workspace by its path, or the end of its path such as the folder's name; the default when none is named. */
export const workspaceByName = (
  assistant: Assistant,
  typed: string | undefined,
): Either.Either<string, UnknownWorkspace> => {
  if (typed === undefined) return Either.right(assistant.workspaces[0])
  if (assistant.workspaces.includes(typed)) return Either.right(typed)
  const ending = `/${foldTyped(typed).replace(/^[`"'“/]+|(?<![`"'”/])[`"'”/]+$/g, "")}`
  const fitting = assistant.workspaces.filter((workspace) => foldTyped(workspace).endsWith(ending))
  const [only, second] = fitting
  if (only !== undefined && second === undefined) return Either.right(only)
  const ambiguous = second !== undefined
  const workspaces = ambiguous ? fitting : assistant.workspaces
  return Either.left(new UnknownWorkspace({ typed: oneLine(typed, 60), ambiguous, workspaces }))
}
