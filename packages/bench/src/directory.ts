import { writeFileSync } from "node:fs";
import { inWorkspace, type Usage } from "./workspace.ts";

export interface ImportCost extends Usage {
  people: number;
}

/** Imports into a fresh authority with the real program. Each person gets a choice and a flag. */
export function measureImport(program: string, people: number): Promise<ImportCost> {
  return inWorkspace(program, async ({ path, run, measure }) => {
    const rows = Array.from({ length: people }, (_, i) => `person${i}@h.example,Person ${i},Department ${i % 50}\n`);
    writeFileSync(path("people.csv"), `email,name,department\n${rows.join("")}`);
    const dir = ["--dir", path("authority")];
    run("admin", "authority", "init", "--name", "h.example", "--url", "https://h.example", ...dir);
    return {
      people,
      ...measure(
        "admin",
        "authority",
        "import",
        path("people.csv"),
        "--map",
        "department=department",
        "--grant",
        "staff",
        ...dir,
      ),
    };
  });
}
