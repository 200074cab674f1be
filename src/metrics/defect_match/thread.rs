//! Reads a review thread as SWE-CARE stores it: each post under a line that names its speaker.

/// The body of the first post. A text that does not start with a speaker is one post.
pub(super) fn first_post(thread: &str) -> &str {
    let (first, rest) = thread.trim_start().split_once('\n').unwrap_or((thread, ""));
    if !is_speaker(first) {
        return thread;
    }
    let length = rest
        .split_inclusive('\n')
        .take_while(|line| !is_speaker(line))
        .map(str::len)
        .sum();
    rest[..length].trim()
}

fn is_speaker(line: &str) -> bool {
    let Some(name) = line
        .trim_end()
        .strip_prefix('@')
        .and_then(|rest| rest.strip_suffix(':'))
    else {
        return false;
    };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    matches!(name, "author" | "unknown") || name.strip_prefix("user").is_some_and(is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speakers_and_replies_are_dropped() {
        for (thread, expected) in [
            (
                "@user1:\nWhy?\r\n\r\nSee é.\n\n@author:\nDone",
                "Why?\r\n\r\nSee é.",
            ),
            (
                "@unknown:\r\n@author: why?\n@Override:\n\n@user12:",
                "@author: why?\n@Override:",
            ),
            ("@author:", ""),
            (
                "Plain text\n@author:\nquoted",
                "Plain text\n@author:\nquoted",
            ),
            ("", ""),
        ] {
            assert_eq!(first_post(thread), expected);
        }
    }
}
