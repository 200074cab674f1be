//! The variables by which Claude Code reaches a model at Amazon, Google or Microsoft, and not at Anthropic.

use super::scratch::Secrets;

struct Provider {
    /// The variables that choose it.
    switches: &'static [&'static str],
    /// How the names of its other variables start.
    prefixes: &'static [&'static str],
}

const PROVIDERS: [Provider; 3] = [
    Provider {
        switches: &[
            "CLAUDE_CODE_USE_BEDROCK",
            "CLAUDE_CODE_USE_MANTLE",
            "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        ],
        prefixes: &["AWS_", "ANTHROPIC_BEDROCK_", "ANTHROPIC_AWS_"],
    },
    Provider {
        switches: &[
            "CLAUDE_CODE_USE_VERTEX",
            "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        ],
        prefixes: &[
            "ANTHROPIC_VERTEX_",
            "ANTHROPIC_GOOGLE_CLOUD_",
            "CLOUD_ML_REGION",
            "VERTEX_REGION_",
            "GOOGLE_APPLICATION_CREDENTIALS",
            "GOOGLE_CLOUD_",
            "GCLOUD_PROJECT",
            "CLOUDSDK_",
        ],
    },
    Provider {
        switches: &["CLAUDE_CODE_USE_FOUNDRY"],
        prefixes: &["ANTHROPIC_FOUNDRY_", "AZURE_"],
    },
];

/// These go with any provider. The first say which of its models `sonnet` and the like stand for.
const SHARED_PREFIXES: [&str; 2] = ["ANTHROPIC_DEFAULT_", "ANTHROPIC_CUSTOM_HEADERS"];

const SECRET_WORDS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "HEADERS"];

/// The variables of the chosen provider. A cloud's credentials are passed on only if that cloud is chosen.
#[derive(Default)]
pub struct CloudProvider {
    pub settings: Vec<(String, String)>,
    pub secrets: Secrets,
}

impl CloudProvider {
    pub fn from_environment() -> Self {
        let mut prefixes: Vec<&str> = Vec::new();
        for provider in &PROVIDERS {
            if provider.switches.iter().any(|switch| is_on(switch)) {
                prefixes.extend(provider.switches);
                prefixes.extend(provider.prefixes);
                prefixes.extend(SHARED_PREFIXES);
            }
        }
        let mut chosen = Self::default();
        if prefixes.is_empty() {
            return chosen;
        }
        for (name, value) in std::env::vars_os() {
            let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) else {
                continue;
            };
            // A gateway that signs the requests itself is announced by `CLAUDE_CODE_SKIP_BEDROCK_AUTH` and the like.
            let skips_login = name.starts_with("CLAUDE_CODE_SKIP_") && name.ends_with("_AUTH");
            if !skips_login && !prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                continue;
            }
            if SECRET_WORDS.iter().any(|word| name.contains(word)) {
                chosen.secrets.push((name, value));
            } else {
                chosen.settings.push((name, value));
            }
        }
        chosen
    }

    pub fn is_chosen(&self) -> bool {
        !self.settings.is_empty()
    }
}

fn is_on(switch: &str) -> bool {
    let value = std::env::var(switch).unwrap_or_default();
    ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str())
}
