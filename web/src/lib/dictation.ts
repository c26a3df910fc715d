import { useEffect, useLayoutEffect, useRef, useState } from "react";

const SILENCE_MS = 2000;
/** People take longer to begin than they pause between phrases. */
const FIRST_WORD_MS = 8000;

/** The part of the Web Speech API used here, which TypeScript's own types leave out. */
interface Recognition {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onstart: (() => void) | null;
  onresult: ((event: { results: ArrayLike<ArrayLike<{ transcript: string }>> }) => void) | null;
  onerror: ((event: { error: string }) => void) | null;
  onend: (() => void) | null;
  start(): void;
  stop(): void;
  abort(): void;
}

type RecognitionClass = new () => Recognition;

const NOT_ALLOWED = "Allow this site to use the microphone, then try again.";
const PROBLEMS: Record<string, string | null> = {
  aborted: null,
  "no-speech": null,
  "not-allowed": NOT_ALLOWED,
  "service-not-allowed": NOT_ALLOWED,
  "audio-capture": "No microphone was found.",
  network: "The browser could not reach its speech service.",
};

function findRecognition(): RecognitionClass | undefined {
  // Chrome has the class on plain-http origins too, but never gives it the microphone.
  if (window.isSecureContext === false) return undefined;
  const scope = window as {
    SpeechRecognition?: RecognitionClass;
    webkitSpeechRecognition?: RecognitionClass;
  };
  return scope.SpeechRecognition ?? scope.webkitSpeechRecognition;
}

function append(text: string, phrase: string): string {
  return !phrase || !text || /\s$/.test(text) ? text + phrase : `${text} ${phrase}`;
}

interface DictationOptions {
  /** The field's text now. What is said goes after it. */
  text: string;
  onText(text: string): void;
  onError(message: string): void;
}

/**
 * Writes speech into a field as it is heard, and stops after a pause. If the text is changed from
 * elsewhere (typed in, or sent), dictation ends, so that a late result cannot bring the old text back.
 */
export function useDictation(options: DictationOptions) {
  const [listening, setListening] = useState(false);
  const latest = useRef(options);
  const session = useRef<{ written(): string; stop(): void; abort(): void }>(null);

  useLayoutEffect(() => {
    const hasChanged = options.text !== latest.current.text;
    latest.current = options;
    if (hasChanged && options.text !== session.current?.written()) session.current?.abort();
  });
  useEffect(() => () => session.current?.abort(), []);

  function start() {
    const Recognition = findRecognition();
    if (!Recognition || session.current) return;
    const recognition = new Recognition();
    const before = latest.current.text;
    let written = before;
    let silence: number | undefined;

    const stopAfter = (delay: number) => {
      clearTimeout(silence);
      silence = window.setTimeout(() => recognition.stop(), delay);
    };
    const finish = () => {
      clearTimeout(silence);
      Object.assign(recognition, { onstart: null, onresult: null, onerror: null, onend: null });
      session.current = null;
      setListening(false);
    };

    recognition.lang = navigator.language;
    recognition.continuous = true;
    recognition.interimResults = true;
    recognition.onstart = () => stopAfter(FIRST_WORD_MS);
    recognition.onresult = ({ results }) => {
      written = Array.from(results, (result) => result[0]?.transcript.trim() ?? "").reduce(append, before);
      latest.current.onText(written);
      stopAfter(SILENCE_MS);
    };
    recognition.onerror = ({ error }) => {
      const problem = PROBLEMS[error];
      if (problem !== null) latest.current.onError(problem ?? "Dictation stopped unexpectedly.");
    };
    recognition.onend = finish;

    session.current = {
      written: () => written,
      stop: () => recognition.stop(),
      abort() {
        finish();
        recognition.abort();
      },
    };
    setListening(true);
    recognition.start();
  }

  return {
    /** Hide the button when this is false. */
    supported: findRecognition() !== undefined,
    listening,
    toggle: () => (session.current ? session.current.stop() : start()),
  };
}
