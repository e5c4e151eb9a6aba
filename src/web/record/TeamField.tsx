import type { ReactNode } from "react"
import { TeamId } from "../../domain/recordIds.ts"
import type { TeamName } from "../../protocol/teams.ts"
import { field } from "../kit/Field.tsx"
import { wordsHook } from "../kit/words.ts"

const useWords = wordsHook({
  en: { team: "Team", choose: "Choose a team" },
  zh: { team: "团队", choose: "请选择团队" },
})

/** Among several none is chosen beforehand, since a task goes to one team ever. */
export const TeamField = ({ teams }: { readonly teams: ReadonlyArray<TeamName> }): ReactNode => {
  const words = useWords()
  return (
    <label className="field">
      {words.team}
      <select name="team" required>
        {teams.length > 1 && <option value="">{words.choose}</option>}
        {teams.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  )
}

export const chosenTeam = (form: FormData): TeamId => TeamId.make(field(form, "team"))
