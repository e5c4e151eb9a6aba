import type { DataFailure } from "../../cloud/data/errors.ts"
import type { DatabaseNotLive } from "../../sql/errors.ts"
import type { CopyNotWritten } from "../../sql/snapshot.ts"
import { quoted, type Wording } from "./wording.ts"

export type ServerDataFailure = DataFailure | DatabaseNotLive | CopyNotWritten

const DUMP = '`(umask 077; pg_dump --format=custom --file=FILE "$ALLY_DATABASE_URL")`'
const LOAD = '`pg_restore --no-owner --single-transaction --dbname="$ALLY_DATABASE_URL" FILE`'

const postgresWay = {
  backup: `Back it up with ${DUMP}.`,
  restore: `Load the dump into an empty database with ${LOAD}, then run \`ally server restore\` with no FILE, and with the old database, if you have it, as --former.`,
  copy: "Stop its servers, move it with pg_dump and pg_restore, then run `ally server restore --nothing-lost`.",
}

export const serverDataWording: Wording<ServerDataFailure> = {
  NoServerDatabase: ({ database }) => `${database} holds no Ally server's database. Check the name.`,
  UsePostgresTools: ({ job, database }) => `${database} is on PostgreSQL. ${postgresWay[job]}`,
  BackupExists: ({ file }) => `${file} exists, and a backup overwrites nothing. Name a new file.`,
  DatabaseInUse: ({ database }) => `${database} is in use. Stop the server, and run this again.`,
  TargetNotEmpty: ({ database, table }) =>
    `${database} is not empty (see its table ${table}), so nothing was copied. Make a new database for the copy.`,
  CopyDiffers: ({ table }) =>
    `The table ${table} did not read back as it was written, so the copy was undone. Check that the target's encoding is UTF8.`,
  CopyNotWritten: ({ file, reason }) =>
    `Cannot write ${file} (${quoted(reason)}). Check its folder and the disk's free space.`,
  DatabaseNotLive: ({ database, standing }) =>
    standing === "backup"
      ? `${database} comes from a backup, which may hold shares that were revoked since. First run \`ally server restore\`, with this same database and no FILE.`
      : `${database} was copied to PostgreSQL, and takes no more writes. Use the new database. If that was never served, \`ally server restore --nothing-lost\` goes back to this one.`,
}
