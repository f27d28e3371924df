import { getEncoding } from "encoding-sniffer";

/** UTF-8, or the UTF-16 that a byte-order mark at the start of `head` announces, as Windows writes it. */
export function encodingOf(head: Buffer): string {
  // Given as the transport's word, UTF-8 yields to a byte-order mark and to nothing else.
  return getEncoding(head, { transportLayerEncodingLabel: "utf-8" });
}

export function decode(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}
