//! What a model's name says of its maker, and of where it runs.

/// A word in a name, and the maker that it stands for. The first that fits wins.
const VENDORS: [(&str, &str); 24] = [
    ("openai", "openai"),
    ("anthropic", "anthropic"),
    ("google", "google"),
    ("gemini", "google"),
    ("mistral", "mistral"),
    ("meta", "meta"),
    ("qwen", "qwen"),
    ("deepseek", "deepseek"),
    ("xai", "xai"),
    ("x-ai", "xai"),
    ("nous", "nous"),
    ("ollama", "ollama"),
    ("groq", "groq"),
    ("openrouter", "openrouter"),
    ("codex", "openai"),
    ("claude", "anthropic"),
    ("gpt", "openai"),
    ("gemma", "google"),
    ("grok", "xai"),
    ("llama", "meta"),
    ("kimi", "moonshot"),
    ("moonshot", "moonshot"),
    ("glm", "z-ai"),
    ("hermes", "nous"),
];
const SIGNS_OF_LOCAL: [&str; 8] =
    ["ollama", "llama.cpp", "localhost", "127.0.0.1", "local/", "local:", "gguf", "vllm-local"];

pub fn vendor(model: &str) -> String {
    let name = model.trim().to_lowercase();
    let telling = name.split('/').next().unwrap_or_default();
    let is_reasoning_series =
        telling.strip_prefix('o').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match VENDORS.iter().find(|(word, _)| telling.contains(word)) {
        Some((_, vendor)) => (*vendor).into(),
        None if is_reasoning_series => "openai".into(),
        None if name.contains('/') => telling.into(),
        None => telling.split([':', '-']).next().unwrap_or_default().into(),
    }
}

/// `provider` is its provider's name and address, where those are known.
pub fn is_local(model: &str, provider: &str) -> bool {
    let both = format!("{model} {provider}").to_lowercase();
    // Ollama's names end in a tag, and have no maker in front. Amazon's tags are bare numbers.
    let has_tag = !model.contains('/')
        && model
            .split_once(':')
            .is_some_and(|(_, tag)| tag.contains(char::is_alphabetic) && !tag.contains("cloud"));
    has_tag || SIGNS_OF_LOCAL.iter().any(|sign| both.contains(sign))
}
