import { useEffect, useId, useSyncExternalStore } from "react";
import { createStore } from "./store";

/** Chrome falls silent in the middle of a long utterance. */
const MAX_UTTERANCE_CHARS = 200;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n+/;
const PIECE = new RegExp(`.{1,${MAX_UTTERANCE_CHARS}}(?=\\s|$)|.{1,${MAX_UTTERANCE_CHARS}}`, "gu");

/** The page has one voice: this is what it is reading, and for whom. */
const reading = createStore<{ readerId: string } | null>(null);

export function splitForSpeech(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .flatMap((sentence) => sentence.match(PIECE) ?? [])
    .map((piece) => piece.trim())
    .filter(Boolean);
}

function stop() {
  reading.set(null);
  speechSynthesis.cancel();
}

function speak(readerId: string, text: string) {
  stop();
  const pieces = splitForSpeech(text);
  if (pieces.length === 0) return;
  const current = { readerId };
  // A cancelled utterance reports its end late, when another reading may have begun.
  const finish = () => reading.get() === current && stop();
  reading.set(current);
  for (const [index, piece] of pieces.entries()) {
    const utterance = new SpeechSynthesisUtterance(piece);
    utterance.onerror = finish;
    if (index === pieces.length - 1) utterance.onend = finish;
    speechSynthesis.speak(utterance);
  }
}

/** Reads plain text aloud until it ends, another reading starts, or the component goes. */
export function useReadAloud() {
  const id = useId();
  const speaking = useSyncExternalStore(reading.subscribe, () => reading.get()?.readerId === id);
  useEffect(
    () => () => {
      if (reading.get()?.readerId === id) stop();
    },
    [id],
  );
  return {
    /** Hide the button when this is false. */
    supported: "speechSynthesis" in window,
    speaking,
    toggle: (text: string) => (speaking ? stop() : speak(id, text)),
  };
}
