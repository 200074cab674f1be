//! Which paths are tests, by the conventions of the common languages.

use std::sync::LazyLock;

use regex::Regex;

static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let whole = "(?i:tests?|testing|spec|e2e|cypress|test[-_]?(?:data|suite|fixtures)|__(?:tests|snapshots|mocks|fixtures)__)";
    let ending = "(?i:(?:unit|integration|functional|e2e|android|common|jvm)[-_]?tests?)|.+[._-]tests|.+[a-z.]Tests";
    Regex::new(&format!("^(?:{whole}|{ending})$")).expect("the pattern is valid")
});

static FILE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"(?:test_.+|.+_(?:unit)?tests?)\.(?:py|go|rs|rb|c|cc|cpp|h|exs|dart|lua|sh)",
        r"conftest\.py|tests\.(?:py|rs)|.+_spec\.(?:rb|lua)",
        r".+\.(?:test|spec|e2e|cy)\.[cm]?[jt]sx?(?:\.snap)?",
        r".*[a-z0-9]Tests?\.(?:java|kt|scala|groovy|cs|php|swift)",
    ];
    Regex::new(&format!("^(?:{})$", kinds.join("|"))).expect("the pattern is valid")
});

/// `package` is given where the tests have a folder at the top. A `test` or `testing` inside the package is then
/// part of the product, as in `django/test`.
pub fn is_test(path: &str, package: Option<&str>) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let Some((file, folders)) = parts.split_last() else {
        return false;
    };
    let mut parent = None;
    for &folder in folders {
        // All that Maven and Gradle keep there is the product.
        if (parent, folder) == (Some("src"), "main") {
            return false;
        }
        let is_shipped =
            package.is_some() && parent == package && matches!(folder, "test" | "testing");
        if FOLDER.is_match(folder) && !is_shipped {
            return true;
        }
        parent = Some(folder);
    }
    FILE.is_match(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_folder_or_file_name() {
        let tests = "tests/static/config.toml testing/python/fixtures.py test_requests.py a/conftest.py app/tests.py \
            net/dial_test.go net/testdata/in.txt src/a/tests.rs src/__tests__/a.js src/a.spec.tsx e2e/login.ts \
            core/src/test/java/A.java app/src/androidTest/A.kt lib/ParserTest.php App.Tests/A.cs spec/a_spec.rb \
            base/file_unittest.cc django/test/test_x.py tests/app/src/main/A.java";
        for path in tests.split_whitespace() {
            assert!(is_test(path, Some("django")), "{path}");
        }
    }

    #[test]
    fn a_part_of_a_word_makes_no_test() {
        let others = "src/_pytest/main.py latest.py contest/a.py contests/a.py attestation.go src/Latest.java \
            src/flask/testing.py docs/testing.rst django/test/client.py src/main/java/org/test/AbstractTest.java \
            openapi.spec.yaml .github/workflows/tests.yml";
        for path in others.split_whitespace() {
            assert!(!is_test(path, Some("django")), "{path}");
        }
        assert!(is_test("django/test/data.txt", None));
    }
}
