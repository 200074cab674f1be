//! Makes new workspaces (an empty one for a repository, the sample, and the package for a paper),
//! imports outside files into a workspace, and exports from it.

pub mod address;
pub mod artifact;
pub mod import;
pub mod init;
pub mod rules;
pub mod swe_care;

use crate::workspace::layout;

/// The lines of `.gitattributes`, which touch only a workspace's own files.
fn attributes(data: &str) -> Vec<String> {
    vec![
        format!("/{data}/** text=auto eol=lf linguist-generated"),
        format!("/{} text=auto eol=lf", layout::EXPECTED_OUTPUT),
        format!("/{}/** -text", layout::SUBJECT_REPOS),
    ]
}

/// The lines of `.gitignore`.
fn ignored(data: &str) -> Vec<String> {
    vec![
        ".env".to_owned(),
        "/relay/".to_owned(),
        format!("/{data}-trial/"),
    ]
}
