import { expect, test } from "vitest";
import { tableOf } from "./delimited.ts";

const cells = (rows) => rows.split("/").map((row) => row.split("|"));

test.each([
  ["commas", "a,b\n1,2\n", "a|b/1|2"],
  ["semicolons, with decimal commas", "a;b\r\n1,5;2,5", "a|b/1,5|2,5"],
  ["tabs", "a\tb, c\td\r1\t2\t3", "a|b, c|d/1|2|3"],
  ["quotes", '"a;x;y",b\n"say ""hi""","two\nlines"', 'a;x;y|b/say "hi"|two\nlines'],
  ["empty cells and lines", "a,b,c\n\n,,\n1,2,", "a|b|c/||/1|2|"],
  ["row names, as R writes them", "a\tb\nx\t1\t2\ny\t3\t4", "a|b/x|1|2/y|3|4"],
  ["rows shorter than the heading", "a,b,c\n1,2\n3,4", "a|b|c/1|2/3|4"],
  ["a long note in a later row", `a,b\n1,2\n3,4\n5,"${"x".repeat(9000)}"`, "a|b/1|2/3|4"],
  ["inches", 'a,b\n5",6"', 'a|b/5"|6"'],
  ["Excel's first line", "sep=;\na;b", "a|b"],
  ["PowerShell's first line", '#TYPE User\r\n"a","b"', "a|b"],
  ["more rows than are wanted", 'a,b\n1,2\n3,4\n"cut off', "a|b/1|2/3|4"],
])("a table is read with %s", (_, text, expected) => {
  expect(tableOf(text, 3)).toEqual({ notes: [], rows: cells(expected) });
});

test.each([
  ["a title", "Visits\n\na,b\n1,2", ["Visits"], "a|b/1|2"],
  ["a title with a comma", "Visits, 2026\na;b\n1,5;2,5\n3,5;4,5", ["Visits, 2026"], "a|b/1,5|2,5/3,5|4,5"],
  ["comments", "# Gauge 7\n# m/s, hourly\na\tb\n1\t2\n3\t4\n5\t6", ["# Gauge 7", "# m/s, hourly"], "a|b/1|2/3|4"],
  ["settings", "Plate,7\nGain,2\na,b,c,d\n1,2,3,4", ["Plate,7", "Gain,2"], "a|b|c|d/1|2|3|4"],
])("a table is found below %s", (_, text, notes, expected) => {
  expect(tableOf(text, 3)).toEqual({ notes, rows: cells(expected) });
});

test.each([
  "",
  "Dear all,\nit is done.\nAna",
  "one column\nonly",
  'a,b\n"never closed,2',
  `a,b\n"${'""'.repeat(2 ** 17)}`,
])("what is no table is not guessed at (%#)", (text) => expect(tableOf(text, 3)).toBeUndefined());
