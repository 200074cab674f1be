//! A small repository whose commits bring in bugs, for golden sets that name commits.

use git2::{Oid, Repository, Signature, Time};

use crate::env::Env;

/// Appears in the message and the files of the commit that fixes the bugs.
pub const FIX: &str = "FIX-MARKER";

/// `main` is `root`, `cache`, `dates`, `merge` and `fix`. The merge brings in `flag` and `help`, which left at `cache`.
pub struct History {
    pub root: String,
    /// It has the annotated tag `v1`.
    pub cache: String,
    pub dates: String,
    pub flag: String,
    pub help: String,
    pub merge: String,
    pub fix: String,
    /// After `fix`, and with the same files.
    pub empty: String,
}

/// Repositories in two folders share no commit and no tree.
pub fn history(env: &Env, folder: &str) -> History {
    let repository = Repository::init_bare(env.path(folder)).unwrap();
    let commit = |parents: &[Oid], message: &str, files: &[(&str, &str)]| {
        add_commit(&repository, parents, message, files)
    };
    let root = commit(&[], "Start", &[("README", folder)]);
    let cache = commit(
        &[root],
        "Add a cache\n\nIt saves a read.\n\nSigned-off-by: author-1 <author-1@example.invalid>\n",
        &[(
            "cache.rs",
            "// Leak: it stays open.\n// Noise: it is long.\n",
        )],
    );
    let dates = commit(
        &[cache],
        "Parse dates",
        &[("dates.rs", "// Noise: it is short.\n")],
    );
    let new_files = [
        ("flag.rs", "// Default: it is on.\n"),
        ("help.txt", "--flag\n"),
    ];
    let flag = commit(&[cache], "Add a flag", &new_files[..1]);
    let help = commit(&[flag], "Explain the flag", &new_files[1..]);
    let merge = commit(&[dates, help], "Merge the flag", &new_files);
    let fix = commit(&[merge], FIX, &[("cache.rs", FIX)]);
    let empty = commit(&[fix], "Release", &[]);
    repository
        .reference("refs/heads/main", empty, true, "")
        .unwrap();
    let tagged = repository.find_object(cache, None).unwrap();
    repository
        .tag("v1", &tagged, &author(), "The first", false)
        .unwrap();
    History {
        root: root.to_string(),
        cache: cache.to_string(),
        dates: dates.to_string(),
        flag: flag.to_string(),
        help: help.to_string(),
        merge: merge.to_string(),
        fix: fix.to_string(),
        empty: empty.to_string(),
    }
}

fn author() -> Signature<'static> {
    Signature::new("author-1", "author-1@example.invalid", &Time::new(0, 0)).unwrap()
}

fn add_commit(
    repository: &Repository,
    parents: &[Oid],
    message: &str,
    files: &[(&str, &str)],
) -> Oid {
    let parents: Vec<_> = parents
        .iter()
        .map(|id| repository.find_commit(*id).unwrap())
        .collect();
    let old_tree = parents.first().map(|parent| parent.tree().unwrap());
    let mut builder = repository.treebuilder(old_tree.as_ref()).unwrap();
    for (path, content) in files {
        let blob = repository.blob(content.as_bytes()).unwrap();
        builder.insert(path, blob, 0o100_644).unwrap();
    }
    let tree = repository.find_tree(builder.write().unwrap()).unwrap();
    let parents = Vec::from_iter(&parents);
    repository
        .commit(None, &author(), &author(), message, &tree, &parents)
        .unwrap()
}
