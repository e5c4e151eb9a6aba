/** What a person is asked to agree to. */
import { lines } from "../../domain/text.ts"
import type { Terms } from "../../protocol/plans.ts"
import { clipToWidth, count, table } from "../kit/text.ts"

const noticeWords: Record<Terms["notices"][number], string> = {
  futureMembersSee: "People who join the team later will see it too.",
  maskingIsBestEffort: "Secrets are masked first, but masking can miss one.",
  operatorCanRead: "Whoever runs the server can read what it stores.",
  uploadsWhileHostRuns: "Uploads go on by themselves while the host runs.",
}

const KINDS = "your prompts, Codex's final answers and interruptions"

const labelWords = ({ projectAlias, branch, device }: Terms): string =>
  `The team also sees the project's alias "${projectAlias}", ${branch === null ? "" : `the branch "${branch}", `}and the device's name "${device}".`

const scopeWords: Record<Terms["scope"], (terms: Terms, url: string) => string> = {
  device: ({ account, device, includesHistory }, url) =>
    lines(
      `Ally will upload this device's recorded work to the account ${account} at ${url}, as the device "${device}".`,
      `That is ${KINDS}, with each project's alias and branch.`,
      `It is shared with no team, and earlier work is ${includesHistory ? "included" : "not included"}.`,
    ),
  project: (terms, url) =>
    lines(
      `Ally will share this project's new tasks on this device with the team ${terms.team?.name}, as ${terms.account} at ${url}.`,
      `That is ${KINDS}. Earlier tasks stay as they are, even if you resume them.`,
      labelWords(terms),
      terms.replaces && `The team ${terms.replaces.name} keeps the tasks that it has, and gets no new ones.`,
    ),
  turns: ({ events = [], ...terms }, url) =>
    lines(
      `Ally will share ${count(events.length, "event")} with the team ${terms.team?.name}, as ${terms.account} at ${url}, each in full:`,
      table(
        events.map(({ turn, kind, line }) => [`turn ${turn}`, kind, clipToWidth(line, 80)]),
        "  ",
      ),
      "This adds no other turn, now or later. The task can never go to another team.",
      labelWords(terms),
    ),
  import: ({ account, device, team, history = { tasks: 0, events: 0 } }, url) =>
    lines(
      `Ally will upload ${count(history.events, "event")} of ${count(history.tasks, "task")} to the account ${account} at ${url}, as the device "${device}".`,
      `That is ${KINDS}, with each project's alias and branch.`,
      team
        ? `The team ${team.name} will see exactly these events, and their tasks can never go to another team.`
        : "No team will see them.",
      "The tasks will belong to this account for good. Their later turns sync to it, and this shares none of those.",
    ),
}

export const planWords = (terms: Terms, url: string): string =>
  lines(scopeWords[terms.scope](terms, url), ...terms.notices.map((notice) => noticeWords[notice]))
