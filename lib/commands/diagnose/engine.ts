/** Settings of V8 without which a large log is read in neither 200 MB nor good time. They hold for the whole process. */
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** Of both its halves. Left alone, it grows to twice this on Node 20, and to eight times on Node 24. */
const YOUNG_BYTES = 16e6;
const LOOK_EVERY_MS = 10;

/** Its limit can be set only before Node starts. What can be done later is to stop its growth once it is large enough. */
function limitYoungGeneration(): void {
  const timer = setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name: name }) => name === "new_space");
    if (young && young.space_size < YOUNG_BYTES) return;
    setFlagsFromString("--semi-space-growth-factor=1");
    clearInterval(timer);
  }, LOOK_EVERY_MS).unref();
}

export function tuneEngine(): void {
  // By default V8 lets garbage grow to several times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=25");
  // A line may be any of V8's many kinds of string. By default, code that has seen five kinds is optimised for none.
  setFlagsFromString("--max-valid-polymorphic-map-count=16");
  limitYoungGeneration();
}
