import { randomBytes } from "node:crypto";
import pg from "pg";

const { POLYSEAL_TEST_POSTGRES: POSTGRES, POLYSEAL_TEST_S3: S3 } = process.env;

/** Whether services.mjs has started PostgreSQL and S3 for this run. */
export const HAS_SERVICES = Boolean(POSTGRES && S3);

/** @param {string} statement */
async function run(statement) {
  const client = new pg.Client(POSTGRES);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** A schema and a prefix of their own, for one test or benchmark. */
export async function emptyStore() {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await run(`create schema ${name}`);
  const database = `${POSTGRES}?application_name=${name}&options=-c%20search_path%3D${name}`;
  const blobs = `s3://polyseal-test/${name}`;
  return {
    location: { database, blobs },
    flags: ["--database", database, "--blobs", blobs],
    drop: () => run(`drop schema ${name} cascade`),
  };
}
