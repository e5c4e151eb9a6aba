import { useQuery } from "@tanstack/react-query"
import { CircleAlert, EyeOff, Folder } from "lucide-react"
import type { ReactNode } from "react"
import type { DeskProject } from "../../../protocol/desk/record.ts"
import { run } from "../../kit/client.ts"
import { Confirm, Opener } from "../../kit/Opener.tsx"
import { Page } from "../../kit/Page.tsx"
import { Sentence } from "../../kit/Sentence.tsx"
import { Empty, Loaded } from "../../kit/States.tsx"
import { wordsHook } from "../../kit/words.ts"
import { AudienceMark } from "../../record/marks.tsx"
import { PlanDialog } from "../../record/PlanDialog.tsx"
import { chosenTeam, TeamField } from "../../record/TeamField.tsx"
import { api, STORED } from "../api.ts"
import { ExcludeFolder, Exclusion } from "./Exclusion.tsx"
import { useHealth, useServer } from "./health.ts"
import { useReasons } from "./reasons.ts"
import "./record.css"

const useWords = wordsHook({
  en: {
    title: "Projects",
    about: "Who sees each project's new tasks",
    none: "No project yet",
    noneHint: "A project appears here with its first recorded task.",
    excluded: "Excluded",
    share: "Share",
    reroute: "Change team",
    shareTitle: (alias: string) => `Share “${alias}” with a team`,
    noTeam: "You are in no team. Make one with `ally team create NAME`.",
    revoke: "Revoke",
    revokeTitle: (alias: string) => `Revoke the share of “${alias}”?`,
    revokes:
      "No team will see any task of this project, and nothing queued or replayed brings one back. You keep them all.",
  },
  zh: {
    title: "项目",
    about: "各项目的新任务对谁可见",
    none: "还没有项目",
    noneHint: "项目有了第一个被记录的任务后会出现在这里。",
    excluded: "已排除",
    share: "共享",
    reroute: "更换团队",
    shareTitle: (alias) => `把“${alias}”共享给团队`,
    noTeam: "你还没有加入团队。可以用 `ally team create NAME` 创建。",
    revoke: "撤回共享",
    revokeTitle: (alias) => `撤回“${alias}”的共享？`,
    revokes: "任何团队都将看不到此项目的任务，排队或重放的内容也不会使其恢复。任务仍归你所有。",
  },
})

const Share = ({ id: project, alias, onClose }: DeskProject & { readonly onClose: () => void }): ReactNode => {
  const [words, server] = [useWords(), useServer()]
  const teams = useQuery({ queryKey: ["teams"], queryFn: ({ signal }) => run(api.record.teams(), signal), gcTime: 0 })
  const prepare = (form: FormData) => run(api.record.planShare({ payload: { project, team: chosenTeam(form) } }))
  return (
    <PlanDialog
      title={words.shareTitle(alias)}
      agree={words.share}
      server={server}
      prepare={teams.data?.length ? prepare : undefined}
      confirm={(payload) => run(api.record.share({ payload }))}
      onClose={onClose}
    >
      <Loaded query={teams}>
        {(all) => (all.length === 0 ? <Sentence>{words.noTeam}</Sentence> : <TeamField teams={all} />)}
      </Loaded>
    </PlanDialog>
  )
}

const Row = (project: DeskProject): ReactNode => {
  const [words, { id, alias, folder, excluded, team }] = [useWords(), project]
  return (
    <li className="item setting">
      <div className="grow">
        <div className="row">
          <strong>{alias}</strong>
          {excluded && (
            <span className="badge warning">
              <EyeOff />
              {words.excluded}
            </span>
          )}
          <AudienceMark sharedWith={team} />
        </div>
        <code className="muted">{folder}</code>
      </div>
      <div className="row">
        <Opener label={team ? words.reroute : words.share}>{(close) => <Share {...project} onClose={close} />}</Opener>
        {team && (
          <Confirm
            danger
            verb={words.revoke}
            title={words.revokeTitle(alias)}
            run={() => run(api.record.revoke({ payload: { project: id } }))}
          >
            {words.revokes}
          </Confirm>
        )}
        <Exclusion name={alias} subject={{ project: id }} excluded={excluded} />
      </div>
    </li>
  )
}

export default function ProjectsPage(): ReactNode {
  const [words, why, health] = [useWords(), useReasons(), useHealth()]
  const projects = useQuery({
    queryKey: [STORED, "projects"],
    queryFn: ({ signal }) => run(api.record.projects(), signal),
  })
  return (
    <Page title={words.title} facts={words.about} actions={<ExcludeFolder />}>
      {Boolean(health.data?.unconfirmed) && (
        <p className="notice warning banner" role="status">
          <CircleAlert />
          {why.unconfirmed}
        </p>
      )}
      <Loaded query={projects}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Folder} title={words.none}>
              <p>{words.noneHint}</p>
            </Empty>
          ) : (
            <ul className="scroll projects">
              {all.map((project) => (
                <Row key={project.id} {...project} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  )
}
