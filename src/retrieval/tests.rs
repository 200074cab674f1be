//! Reading files at a commit. Rankings are pinned by the tests of `relo localize`.

use super::*;

#[test]
fn only_regular_files_are_ranked_and_read_in_any_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let repository = git2::Repository::init_bare(folder.path()).unwrap();
    let mut tree = repository.treebuilder(None).unwrap();
    let utf16: Vec<u8> = "\u{feff}né = 1"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files = [
        ("wide.py", &utf16[..], 0o100_755),
        ("latin.py", b"n\xe9", 0o100_644),
        ("link.py", b"wide.py", 0o120_000),
    ];
    for (name, bytes, mode) in files {
        tree.insert(name, repository.blob(bytes).unwrap(), mode)
            .unwrap();
    }
    let tree = tree.write().unwrap();
    let author = git2::Signature::now("author-1", "a@example.invalid").unwrap();
    let commit = repository.commit(
        None,
        &author,
        &author,
        "Start",
        &repository.find_tree(tree).unwrap(),
        &[],
    );
    let commit = Sha::try_from(commit.unwrap().to_string()).unwrap();

    let mut index = Index::open(folder.path(), None).unwrap();
    let texts = ["wide.py", "latin.py", "link.py", "absent.py"]
        .map(|path| index.text(&commit, path).unwrap());
    assert_eq!(
        texts.each_ref().map(Option::as_deref),
        [Some("né = 1"), Some("n\u{fffd}"), None, None]
    );
    for ranker in [Ranker::Bm25, Ranker::Code] {
        let ranked = index
            .rank(&commit, "\x1b[1;31mné\x1b[0m", ranker, &Options::default())
            .unwrap();
        assert_eq!(
            ranked.iter().map(|ranked| &ranked.file).collect::<Vec<_>>(),
            ["wide.py", "latin.py"]
        );
    }
}
