import { Fn, Lazy, Token } from "cdktf";
import { isUnknown, UNKNOWN } from "../../lib/base/unknown";

const value = Lazy.anyValue({ produce: () => "x" });

test.each([
  ["a string token", Token.asString(value)],
  ["text around one", `a-${Token.asString(value)}-b`],
  ["a number token", Token.asNumber(value)],
  ["a number token in text", `port-${Token.asNumber(value)}`],
  ["a list token", Token.asList(value)],
  ["a map token", Token.asStringMap(value)],
  ["a resolvable", value],
  ["a function call", Fn.upper("a")],
  ["our own marker", UNKNOWN],
])("%s is unknown", (_name, token) => expect(isUnknown(token)).toBe(true));

test.each([["${var.x}"], [-1], [6443], [true], [null], [[]], [{}], [{ resolve: "text" }], [[Token.asString(value)]]])(
  "%j is known",
  (plain) => expect(isUnknown(plain)).toBe(false),
);
