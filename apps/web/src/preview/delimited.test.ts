import { expect, test } from "vitest";
import { rowsOf } from "./delimited.ts";

test.each([
  ["commas", "a,b\n1,2\n", "a|b/1|2"],
  ["semicolons, with decimal commas", "a;b\r\n1,5;2,5", "a|b/1,5|2,5"],
  ["tabs", "a\tb, c\td\r1\t2\t3", "a|b, c|d/1|2|3"],
  ["quotes", '"a;x;y",b\n"say ""hi""","two\nlines"', 'a;x;y|b/say "hi"|two\nlines'],
  ["empty cells and lines", "a,b,c\n\n,,\n1,2,", "a|b|c/||/1|2|"],
  ["inches", 'a,b\n5",6"', 'a|b/5"|6"'],
  ["Excel's first line", "sep=;\na;b", "a|b"],
  ["PowerShell's first line", '#TYPE User\r\n"a","b"', "a|b"],
  ["more rows than are wanted", 'a,b\n1,2\n3,4\n"cut off', "a|b/1|2/3|4"],
])("a table is read with %s", (_, text, expected) => {
  expect(rowsOf(text, 3)).toEqual(expected.split("/").map((row) => row.split("|")));
});

test.each(["", "one column\nonly", 'a,b\n"never closed,2', `a,b\n"${'""'.repeat(2 ** 17)}`])(
  "what is no table is not guessed at (%#)",
  (text) => expect(rowsOf(text, 3)).toBeUndefined(),
);
