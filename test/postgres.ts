import { providePostgres } from "./support/postgres.ts"

/** One PostgreSQL serves the whole run. What this returns is the teardown. */
export const setup = providePostgres
