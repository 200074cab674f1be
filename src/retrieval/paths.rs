//! What a path says about a file: its language, and whether it is a test.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Java,
    Go,
    Rust,
    Ruby,
}

impl Language {
    pub fn from_path(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "java" => Self::Java,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "rb" => Self::Ruby,
            _ => return None,
        })
    }
}

/// The folder, which is empty at the root, and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The file's name without its extension.
pub fn stem(path: &str) -> &str {
    let name = split(path).1;
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether SWE-CARE would take this path for a test.
pub fn has_test_word(path: &str) -> bool {
    path.to_ascii_lowercase()
        .split([' ', '_', '/', '.'])
        .any(|word| matches!(word, "test" | "tests" | "testing"))
}

pub fn is_test(path: &str) -> bool {
    let is_in_tests = split(path)
        .0
        .to_ascii_lowercase()
        .split('/')
        .enumerate()
        .any(|(depth, folder)| match folder {
            "tests" | "__tests__" | "testdata" => true,
            // Inside a Python package it is a part of the product, as `django/test` is.
            "test" => depth == 0 || Language::from_path(path) != Some(Language::Python),
            "testing" | "spec" => depth == 0,
            _ => false,
        });
    is_in_tests || stem(path) == "tests" || is_named_as_test(path)
}

fn is_named_as_test(path: &str) -> bool {
    let endings: &[&str] = match Language::from_path(path) {
        Some(Language::Java) => &["Test", "Tests"],
        Some(Language::Ruby) => &["_test", "_spec"],
        _ => &["_test", "_tests", ".test", ".spec"],
    };
    stem(path).starts_with("test_") || endings.iter().any(|ending| stem(path).ends_with(ending))
}

/// Whether this is code beside the product itself, such as an example or a vendored library.
pub fn is_peripheral(path: &str) -> bool {
    const FOLDERS: &str = "bench benches benchmark benchmarks demo demos dist doc docs example examples node_modules \
                           samples scripts third_party vendor";
    path.ends_with(".min.js")
        || split(path)
            .0
            .split('/')
            .any(|folder| FOLDERS.split(' ').any(|known| known == folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_from_products_that_are_about_testing() {
        let tests = "tests/a.py a/Tests/b.py test/a.py testing/a.py a/test_b.py a/b_test.go a/b.spec.ts a/tests.rs \
                     m/src/test/java/A.java a/CartTest.java spec/a.rb a/b_spec.rb a/__tests__/b.js";
        let products = "django/test/client.py src/_pytest/main.py latest.py numpy/testing/utils.py a/Contest.java \
                        a/api_spec.py .github/test.yml";
        assert_eq!(tests.split(' ').find(|path| !is_test(path)), None);
        assert_eq!(products.split(' ').find(|path| is_test(path)), None);
    }
}
