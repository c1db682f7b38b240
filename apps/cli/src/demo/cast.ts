import type { Definition } from "@polyseal/authority";

export const [HOSPITAL, UNIVERSITY, AGENCY] = ["hospital.example", "university.example", "agency.example"] as const;
export const ORGANISATIONS = [HOSPITAL, UNIVERSITY, AGENCY] as const;
export type OrganisationName = (typeof ORGANISATIONS)[number];

export const CATALOGUES: Record<OrganisationName, Definition[]> = {
  [HOSPITAL]: [
    { kind: "flag", name: "doctor", description: "A licensed doctor on the staff" },
    { kind: "flag", name: "nurse", description: "A registered nurse on the staff" },
    {
      kind: "choice",
      name: "department",
      values: ["cardiology", "oncology", "radiology"],
      description: "Where someone works",
    },
    { kind: "integer", name: "years", min: 0, max: 60, description: "Years in practice" },
  ],
  [UNIVERSITY]: [
    { kind: "flag", name: "trial-7", description: "On the team of clinical trial 7" },
    { kind: "flag", name: "researcher", description: "Academic or research staff" },
    { kind: "date", name: "trained", description: "Last course in research ethics" },
  ],
  [AGENCY]: [
    { kind: "flag", name: "auditor", description: "Appointed to audit clinical trials" },
    {
      kind: "level",
      name: "clearance",
      values: ["basic", "confidential", "secret"],
      description: "Security clearance",
    },
  ],
};

export interface SamplePerson {
  id: string;
  name: string;
  role: string;
  /** The home organisation comes first. */
  grants: [OrganisationName, string[]][];
}

export const ANA: SamplePerson = {
  id: "ana@hospital.example",
  name: "Ana",
  role: "Doctor, on trial 7",
  grants: [
    [HOSPITAL, ["doctor", "department=cardiology", "years=12"]],
    [UNIVERSITY, ["trial-7", "trained=2026-03-02"]],
  ],
};

export const PEOPLE: SamplePerson[] = [
  ANA,
  {
    id: "ben@hospital.example",
    name: "Ben",
    role: "Doctor, not on the trial",
    grants: [[HOSPITAL, ["doctor", "department=oncology", "years=3"]]],
  },
  {
    id: "chloe@university.example",
    name: "Chloe",
    role: "On trial 7, not a doctor",
    grants: [[UNIVERSITY, ["trial-7", "researcher", "trained=2025-09-15"]]],
  },
  {
    id: "dev@agency.example",
    name: "Dev",
    role: "Auditor and doctor",
    grants: [
      [AGENCY, ["auditor", "clearance=secret"]],
      [HOSPITAL, ["doctor", "years=20"]],
    ],
  },
];

/** Sends the sample files, from a profile in the demo's folder. */
export const SENDER = "records@hospital.example";

export const TRIAL_POLICY = `doctor@${HOSPITAL} and (trial-7@${UNIVERSITY} or auditor@${AGENCY})`;

export interface SampleFile {
  name: string;
  type: string;
  policy: string;
  text: string;
}

export const INTERIM_RESULTS: SampleFile = {
  name: "Trial 7 interim results.txt",
  type: "text/plain",
  policy: TRIAL_POLICY,
  text: `TRIAL 7: INTERIM RESULTS (sample data)

Enrolled            412 patients at 3 sites
Completed week 12   371
Blood pressure      down 11.2 mmHg, against 3.4 on placebo
Serious events      2, neither related to the treatment

The monitoring board advises that the trial go on unchanged.
`,
};

export const FINAL_RESULTS: SampleFile = {
  ...INTERIM_RESULTS,
  name: "Trial 7 final results.txt",
  text: "TRIAL 7: FINAL RESULTS (sample data)\n\nThis file was sealed after Ana left the trial.\n",
};

export const FILES: SampleFile[] = [
  {
    name: "Welcome.md",
    type: "text/markdown",
    policy: ORGANISATIONS.map((name) => `member@${name}`).join(" or "),
    text: "# Welcome\n\nAnyone in the three organisations can open this file.\nUpload one of your own, and choose who can open it.\n",
  },
  {
    name: "Cardiology rota.csv",
    type: "text/csv",
    policy: `department@${HOSPITAL} = cardiology`,
    text: "day,early,late\nMonday,Team A,Team B\nTuesday,Team B,Team C\nWednesday,Team C,Team A\n",
  },
  {
    name: "Audit plan.txt",
    type: "text/plain",
    policy: `2 of (clearance@${AGENCY} >= confidential, years@${HOSPITAL} >= 10, trained@${UNIVERSITY} >= 2026-01-01)`,
    text: "AUDIT PLAN (sample data)\n\n1. Consent forms\n2. Drug accountability\n3. Reporting of adverse events\n",
  },
  INTERIM_RESULTS,
];
