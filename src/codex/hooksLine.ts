/** The hook itself. Codex trusts a hook by its text, so changing one character here would untrust every install. */

/** The link in the spool to the folder that hooks write to. */
export const CURRENT = "current"
/** The link in the spool to Ally's program. Once that is removed, nobody will mask or drain what hooks write. */
export const PROGRAM = "program"
/** The file in the spool that dates when a hook first missed the program. */
export const GONE = "gone"
/** A file gets this ending once it is complete. */
export const WHOLE_SUFFIX = ".json"

export const HOOKED_EVENTS = ["SessionStart", "UserPromptSubmit", "Stop", "Interrupt", "SessionEnd"] as const

// An upgrade takes the program away for some minutes, so only an hour without it counts as its removal.
const WANTED = `if [ -e ../${PROGRAM} ]; then [ ! -e ../${GONE} ] || rm -f ../${GONE}; elif [ -e ../${GONE} ]; then [ -z "$(find ../${GONE} -mmin +60)" ]; else touch ../${GONE}; fi`

// Linux gives a unique name without starting a program, and in the C locale the others start sooner.
// With nowhere to write, it still reads its input, so that Codex sees no broken pipe.
const SCRIPT = `exec >/dev/null 2>&1; PATH=/usr/bin:/bin:$PATH; export LC_ALL=C; umask 077; cd -P "$1" && ${WANTED} && { read f </proc/sys/kernel/random/uuid || f=$(mktemp XXXXXXXXXXXX); } && cat >"$f" && mv "$f" "$f.json" || cat; exit 0`

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`

/** It names its own shell, so it means the same whichever one Codex runs it with. */
export const hookLine = (spool: string): string =>
  `exec /bin/sh -c ${quoted(SCRIPT)} ally-record ${quoted(`${spool}/${CURRENT}`)}`
