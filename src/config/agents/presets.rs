//! The model APIs that need no settings but their name.

/// A type of HTTP agent, with the defaults of its provider.
pub struct Preset {
    pub kind: &'static str,
    pub base_url: &'static str,
    /// The variable that overrides the URL.
    pub base_url_env: Option<&'static str>,
    pub api_key_env: Option<&'static str>,
}

pub const PRESETS: [Preset; 8] = [
    Preset {
        kind: "anthropic",
        base_url: "https://api.anthropic.com",
        base_url_env: Some("ANTHROPIC_BASE_URL"),
        api_key_env: Some("ANTHROPIC_API_KEY"),
    },
    Preset {
        kind: "openai",
        base_url: "https://api.openai.com/v1",
        base_url_env: Some("OPENAI_BASE_URL"),
        api_key_env: Some("OPENAI_API_KEY"),
    },
    Preset {
        kind: "deepseek",
        base_url: "https://api.deepseek.com/v1",
        base_url_env: None,
        api_key_env: Some("DEEPSEEK_API_KEY"),
    },
    Preset {
        kind: "qwen",
        base_url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
        base_url_env: None,
        api_key_env: Some("DASHSCOPE_API_KEY"),
    },
    Preset {
        kind: "moonshot",
        base_url: "https://api.moonshot.cn/v1",
        base_url_env: None,
        api_key_env: Some("MOONSHOT_API_KEY"),
    },
    Preset {
        kind: "gemini-api",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        base_url_env: None,
        api_key_env: Some("GEMINI_API_KEY"),
    },
    Preset {
        kind: "llama.cpp",
        base_url: "http://127.0.0.1:8080/v1",
        base_url_env: None,
        api_key_env: None,
    },
    Preset {
        kind: "ollama",
        base_url: "http://127.0.0.1:11434/v1",
        base_url_env: None,
        api_key_env: None,
    },
];
