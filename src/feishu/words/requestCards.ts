/** What the card for an approval or a question says, while it waits and afterwards. */
import type { Approval, Ask, FileChange, Question } from "../../domain/ask.ts"
import type { Handle } from "../../domain/ids.ts"
import { oneLine, unmistakable, unmistakablePath } from "../../domain/text.ts"
import type { Outcome } from "../../threads/Audience.ts"
import { actions } from "./buttons.ts"
import type { Button, Card, Entry } from "../outbound/card.ts"
import type { Catalogue } from "./catalogue.ts"

const changeBody = (words: Catalogue, { kind, path, diff }: FileChange): ReadonlyArray<Entry> => {
  const paths = kind.move_path ? `${path} → ${kind.move_path}` : path
  return [
    { text: `${words.changeKinds[kind.type]} ${unmistakablePath(paths)}` },
    ...(diff === "" ? [] : [{ code: unmistakable(diff) }]),
  ]
}

const proposal = (words: Catalogue, approval: Approval): ReadonlyArray<Entry> => {
  switch (approval.kind) {
    case "command":
      return [
        { text: words.asksToRun(unmistakablePath(approval.folder)) },
        { code: unmistakable(approval.command), language: "bash" },
      ]
    case "files":
      return [{ text: words.asksToChange }, ...approval.changes.flatMap((change) => changeBody(words, change))]
    case "tool":
      return [
        { text: words.asksToCall(unmistakablePath(approval.tool), unmistakablePath(approval.server)) },
        { code: unmistakable(approval.input), language: "json" },
      ]
  }
}

const approvalBody = (words: Catalogue, approval: Approval): ReadonlyArray<Entry> => [
  ...proposal(words, approval),
  ...(approval.reason === "" ? [] : [{ text: words.reason(oneLine(approval.reason, 500)) }]),
]

const questionBody = ({ question, options }: Question): ReadonlyArray<Entry> => [
  { text: question },
  ...options.map(({ label, description }, index) => ({
    text: `${index + 1}. ${label}${description === "" || description === label ? "" : `\n    ${description}`}`,
  })),
]

/** Its last line says how to answer, and gives way to the outcome. */
export const askedCard = (words: Catalogue, handle: Handle, request: string, ask: Ask): Card => {
  const deny = actions.deny(request)
  if (ask.kind === "question") {
    const choices = ask.options.map(({ label }, index): Button => ({
      label: `${index + 1}. ${label}`,
      style: "primary",
      action: actions.answer(request, label),
    }))
    return {
      title: `[${handle}] ${words.questionTitle}`,
      tone: "waiting",
      body: [...questionBody(ask), { text: words.howToAnswer }],
      buttons: [...choices, { label: words.buttons.skip, style: "default", action: deny }],
    }
  }
  return {
    title: `[${handle}] ${words.approvalTitle}`,
    tone: "waiting",
    body: [...approvalBody(words, ask), { text: words.howToDecide }],
    buttons: [
      { label: words.buttons.approve, style: "primary", action: actions.approve(request) },
      { label: words.buttons.deny, style: "danger", action: deny },
    ],
  }
}

export const outcomeText = (words: Catalogue, outcome: Outcome): string =>
  typeof outcome === "object" ? words.answered(oneLine(outcome.answer, 500)) : words.outcomes[outcome]

export const settledCard = (words: Catalogue, asked: Card, outcome: Outcome): Card => ({
  title: asked.title,
  tone: outcome === "accept" || typeof outcome === "object" ? "success" : "neutral",
  body: [...asked.body.slice(0, -1), { text: outcomeText(words, outcome) }],
  buttons: [],
})
