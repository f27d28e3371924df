import fc from "fast-check";

const PIECES = [
  "$",
  "${",
  "$${",
  "%",
  "%{",
  "%%{",
  "{",
  "}",
  '"',
  "\\",
  "\\n",
  "\n",
  "\r",
  "\t",
  " ",
  "a",
  "#",
  "EOF",
  "é",
  "😀",
];

/** Text that one of Terraform, CDKTF or YAML is known or likely to change, and a seeded mix of its pieces. */
export const AWKWARD_TEXT = [
  'say "hi"',
  "two\nlines\n",
  "C:\\new\\table\\",
  "${var.secret}",
  "$${kept}",
  "$$${three}",
  "%{ if true }x%{ endif }",
  "100%",
  "ends in $",
  '{"json": ["a", 1]}',
  "[1]",
  "30",
  "007",
  "1e5",
  "1_000",
  "true",
  "on",
  "null",
  "2026-01-01",
  "",
  " padded ",
  "EOF\nEOF",
  "\b\f\u001b[31m\u2028\u202e",
  "\\u0041 \\b",
  ...fc.sample(
    fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join("")),
    { seed: 7, numRuns: 300 },
  ),
];

export const AWKWARD_ANNOTATIONS = Object.fromEntries(AWKWARD_TEXT.map((text, n) => [`example.com/text-${n}`, text]));

/** Keys that mean something to HCL, to CDKTF or to JavaScript. */
export const AWKWARD_LABELS = { for: "a", value: "b", dynamic: "c", constructor: "d", null: "e", true: "f", 1: "007" };
