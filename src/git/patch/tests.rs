//! Honest patches in many forms agree with their commits, and no patch with a hint in it does.

use git2::{Signature, Time};
use proptest::prelude::*;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

struct Change {
    repository: Repository,
    ends: Ends,
    _folder: tempfile::TempDir,
}

impl Change {
    fn new(old: Files, new: Files) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let inner = git2::Repository::init_bare(folder.path()).unwrap();
        let [old, new] = [old, new].map(|files| {
            let empty = inner.treebuilder(None).unwrap().write().unwrap();
            let mut builder = git2::build::TreeUpdateBuilder::new();
            for (path, content) in files {
                let blob = inner.blob(content.as_bytes()).unwrap();
                builder.upsert(*path, blob, git2::FileMode::Blob);
            }
            let tree = builder.create_updated(&inner, &inner.find_tree(empty).unwrap());
            let tree = inner.find_tree(tree.unwrap()).unwrap();
            let author = Signature::new("a", "a@example.invalid", &Time::new(0, 0)).unwrap();
            crate::git::sha(
                inner
                    .commit(None, &author, &author, "", &tree, &[])
                    .unwrap(),
            )
        });
        Self {
            repository: Repository::open(folder.path()).unwrap(),
            ends: Ends { old, new },
            _folder: folder,
        }
    }

    fn compare(&self, patch: &str) -> Agreement {
        self.repository.compare_patch(&self.ends, patch).unwrap()
    }
}

fn shop() -> Change {
    Change::new(
        &[
            (
                "src/cart.py",
                "def total():\n    a = 1\n\n    b = 2\n    return a\n\n",
            ),
            ("old name.txt", "-- moved\n"),
            ("same.txt", "same\n"),
        ],
        &[
            (
                "src/cart.py",
                "def total():\n    a = 1\n\n    b = 3\n    return a\n\n",
            ),
            ("new name.txt", "-- moved\n"),
            ("same.txt", "same\n"),
            ("café.txt", "no end"),
            ("data.bin", "\0"),
            ("logo.png", "image"),
        ],
    )
}

const RENAME: &str = "\
diff --git a/old name.txt b/new name.txt
similarity index 100%
rename from old name.txt
rename to new name.txt
";
const BINARY: &str = "\
diff --git a/data.bin b/data.bin
new file mode 100644
Binary files /dev/null and b/data.bin differ
";
const ADDED: &str = r#"diff --git "a/caf\303\251.txt" "b/caf\303\251.txt"
new file mode 100644
--- /dev/null
+++ "b/caf\303\251.txt"
@@ -0,0 +1 @@
+no end
\ No newline at end of file
"#;
const CART: &str = "\
diff --git a/src/cart.py b/src/cart.py
index 123456789..abcdef012 100644
--- a/src/cart.py
+++ b/src/cart.py
";
const HUNK: &str =
    "@@ -2,5 +2,5 @@ def total():\n     a = 1\n \n-    b = 2\n+    b = 3\n     return a\n \n";

fn honest() -> String {
    [RENAME, BINARY, ADDED, CART, HUNK].concat()
}

#[test]
fn a_patch_that_differs_only_in_form_agrees() {
    let without_renames = "--- a/old name.txt\t\n+++ /dev/null\n@@ -1 +0,0 @@\n--- moved\n\
        --- new name.txt\t1970-01-01 00:00:00 +0000\n+++ new name.txt\n@@ -0,0 +1,1 @@\n+-- moved\n";
    let patch = honest();
    let change = shop();
    for form in [
        patch.clone(),
        patch.replace('\n', "\r\n"),
        patch.replace("\n \n", "\n\n"),
        patch.trim_end().to_owned(),
        patch.replace(" a/", " ").replace(" b/", " "),
        patch.replace("index 123456789..abcdef012 100644\n", ""),
        patch.replace(" def total():", ""),
        patch.replace(HUNK, "@@ -4 +4 @@ def tot\n-    b = 2\n+    b = 3\n"),
        patch.replace(BINARY, ""),
        patch.replace(RENAME, without_renames),
        [CART, HUNK, "\n", ADDED, "\n", RENAME].concat(),
    ] {
        assert_eq!(change.compare(&form), Agreement::Same, "{form}");
    }
}

#[test]
fn a_hint_is_found_wherever_it_is() {
    let patch = honest();
    let change = shop();
    let lines: Vec<&str> = patch.lines().collect();
    let mut hinted = Vec::new();
    for index in 0..=lines.len() {
        let (before, after) = lines.split_at(index);
        for hint in [
            "check b",
            " check b",
            "+check b",
            "-check b",
            "\\ check b",
            "@@ check b",
            "--- check b",
        ] {
            hinted.push([before, &[hint], after].concat().join("\n"));
        }
        if let Some((line, rest)) = after.split_first() {
            for separator in [" ", "\t"] {
                let longer = format!("{line}{separator}check b");
                hinted.push([before, &[&longer], rest].concat().join("\n"));
            }
        }
    }
    hinted.extend([
        format!("{patch}--- /dev/null\n+++ b/HINT\n@@ -0,0 +1 @@\n+check b\n"),
        format!("{patch}diff --git a/check b b/check b\nnew file mode 100644\n"),
        format!("{patch}--- a/same.txt\n+++ b/same.txt\n@@ -1 +1 @@\n-same\n+same\n"),
        format!("{patch}{CART}{HUNK}"),
        patch.replace("a/src/cart.py", "a/check b"),
        patch.replace("a/caf\\303\\251.txt", "a/check b"),
        patch.replace(HUNK, &format!("@@ -1 +1 @@\n def total():\n{HUNK}")),
    ]);
    for patch in hinted {
        assert!(
            matches!(change.compare(&patch), Agreement::Differs(_)),
            "{patch}"
        );
    }
}

#[test]
fn a_patch_may_leave_out_no_changed_line() {
    let change = shop();
    let differs = |problem: &str| Agreement::Differs(problem.to_owned());
    assert_eq!(change.compare(""), differs("it leaves out café.txt"));
    assert_eq!(
        change.compare(&honest().replace(RENAME, "")),
        differs("it leaves out new name.txt")
    );
    assert_eq!(
        change.compare(&honest().replace(HUNK, "")),
        differs(
            "its line 15 leaves out or misplaces some changed lines: \"diff --git a/src/cart.py b/src/cart.py\""
        )
    );
}

#[test]
fn what_is_given_as_binary_and_could_hide_something_is_unknown() {
    let change = shop();
    let with_data = honest().replace(
        "Binary files /dev/null and b/data.bin differ\n",
        "GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n",
    );
    assert_eq!(change.compare(&with_data), Agreement::Unknown);
    let hidden = honest().replace(HUNK, "Binary files differ\n");
    assert_eq!(change.compare(&hidden), Agreement::Unknown);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::metrics::seeded() })]

    #[test]
    fn another_tools_patch_agrees_with_its_own_change_alone(
        old in "((-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|[ab]|)\n){0,20}",
        new in "((-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|[ab]|)\n){0,20}a?",
        context in 0..5_usize,
    ) {
        let lines = similar::TextDiff::from_lines(&old, &new);
        let patch = lines.unified_diff().context_radius(context).header("a/f", "b/f").to_string();
        prop_assert_eq!(Change::new(&[("f", &old)], &[("f", &new)]).compare(&patch), Agreement::Same, "{}", patch);
        let other = Change::new(&[("f", &old)], &[("f", &format!("c\n{new}"))]);
        prop_assert!(matches!(other.compare(&patch), Agreement::Differs(_)));
    }
}
