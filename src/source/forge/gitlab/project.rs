//! What GitLab says of a project, and which parts of it anyone may read.

use serde::Deserialize;

/// A public project can still keep each of its parts for its members.
#[derive(Clone, Deserialize)]
pub struct Project {
    pub path_with_namespace: String,
    #[serde(default)]
    pub star_count: u64,
    visibility: Option<String>,
    repository_access_level: Option<String>,
    merge_requests_access_level: Option<String>,
    issues_access_level: Option<String>,
}

impl Project {
    /// Whether anyone may read both its code and its merge requests.
    pub fn has_public_reviews(&self, has_token: bool) -> bool {
        self.is_open(self.repository_access_level.as_deref(), has_token)
            && self.is_open(self.merge_requests_access_level.as_deref(), has_token)
    }

    pub fn has_public_issues(&self, has_token: bool) -> bool {
        self.is_open(self.issues_access_level.as_deref(), has_token)
    }

    fn is_open(&self, access_level: Option<&str>, has_token: bool) -> bool {
        // Without a token GitLab leaves these fields out, and shows only what is public.
        let says = |field: Option<&str>, open: &str| field.map_or(!has_token, |word| word == open);
        says(self.visibility.as_deref(), "public") && says(access_level, "enabled")
    }
}
