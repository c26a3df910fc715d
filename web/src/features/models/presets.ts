import type { Schemas } from "@/api";

interface Preset {
  /** Also the provider's name, unless it is the preset for any address. */
  name: string;
  base_url: string;
  protocol: Schemas["Protocol"];
  dialect?: Schemas["Dialect"];
  /** Runs on the team's own machines, so its address varies and it may have no key. */
  isSelfHosted?: boolean;
}

export const COMPATIBLE: Preset = {
  name: "Another compatible address",
  base_url: "",
  protocol: "openai",
  isSelfHosted: true,
};

export const OPENAI: Preset = {
  name: "OpenAI",
  base_url: "https://api.openai.com/v1",
  protocol: "responses",
};

export const PRESETS: readonly Preset[] = [
  OPENAI,
  { name: "Anthropic", base_url: "https://api.anthropic.com", protocol: "anthropic" },
  { name: "OpenRouter", base_url: "https://openrouter.ai/api/v1", protocol: "openai" },
  { name: "Gemini", base_url: "https://generativelanguage.googleapis.com/v1beta/openai", protocol: "openai" },
  {
    name: "DeepSeek",
    base_url: "https://api.deepseek.com/v1",
    protocol: "openai",
    dialect: { reasoning_echo: "reasoning_content", output_limit_field: "max_tokens" },
  },
  {
    name: "Ollama",
    base_url: "http://127.0.0.1:11434/v1",
    protocol: "openai",
    dialect: { output_limit_field: "max_tokens" },
    isSelfHosted: true,
  },
  COMPATIBLE,
];

/** What someone has typed about a provider that is not stored yet. */
export interface Connection {
  preset: Preset;
  base_url: string;
  key: string;
}

export const connectionFor = (preset: Preset): Connection => ({ preset, base_url: preset.base_url, key: "" });

export function providerOf({ preset, base_url, key }: Connection) {
  const address = base_url.trim();
  const host = URL.canParse(address) ? new URL(address).host : "";
  return {
    name: preset === COMPATIBLE ? host || "Provider" : preset.name,
    protocol: preset.protocol,
    dialect: preset.dialect ?? {},
    base_url: address,
    key: key.trim() || null,
  } satisfies Schemas["NewProvider"];
}

/** Ollama drops the start of a prompt that is too long without saying so, and does not tell its window. */
export function needsContextWindow({ name, base_url }: { name: string; base_url: string }): boolean {
  return /ollama/i.test(name) || /:11434(\/|$)/.test(base_url);
}
