//! Finds the files that a path, a qualified name or an import stands for. Files are given by their place in a list.

use foldhash::HashMap;

use crate::retrieval::paths::{self, Language};

type ByEnding<'a> = HashMap<&'a str, Vec<usize>>;

pub struct Modules<'a> {
    pub paths: &'a [&'a str],
    by_path: ByEnding<'a>,
    by_name: ByEnding<'a>,
}

/// The path without its extension, or the folder for a file that stands for it.
pub fn name_of(path: &str) -> &str {
    match paths::stem(path) {
        "__init__" | "index" | "mod" => paths::split(path).0,
        _ => path.rsplit_once('.').map_or(path, |(name, _)| name),
    }
}

/// For `a/b/c`, these are `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// For `a/b/c`, these are `a/b/c`, `a/b` and `a`.
fn beginnings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

/// How many folders two paths share from the root.
fn nearness(a: &str, b: &str) -> usize {
    a.split('/')
        .zip(b.split('/'))
        .take_while(|(a, b)| a == b)
        .count()
}

impl<'a> Modules<'a> {
    pub fn new(paths: &'a [&'a str]) -> Self {
        let mut by_path = ByEnding::default();
        let mut by_name = ByEnding::default();
        for (file, path) in paths.iter().enumerate() {
            for ending in endings(path) {
                by_path.entry(ending).or_default().push(file);
            }
            for ending in endings(imported_as(path)) {
                by_name.entry(ending).or_default().push(file);
            }
        }
        Self {
            paths,
            by_path,
            by_name,
        }
    }

    /// The path may be from another machine, so the longest ending that is known decides.
    pub fn at_path(&self, path: &str) -> &[usize] {
        let path = path.trim_start_matches(['.', '/']);
        for ending in endings(path) {
            let Some(files) = self.by_path.get(ending) else {
                continue;
            };
            // If only the file's name matches and the folders differ, it is another library's file.
            let is_same_file = ending.contains('/')
                || ending == path
                || files.iter().any(|file| self.paths[*file] == ending);
            if is_same_file {
                return files;
            }
        }
        &[]
    }

    pub fn qualified(&self, name: &str) -> &[usize] {
        let mut modules = beginnings(name).filter(|name| name.contains('/'));
        modules
            .find_map(|name| self.by_name.get(name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn imported_by(&self, importer: usize, import: &str) -> Vec<usize> {
        let path = self.paths[importer];
        let named = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let exactly = |name: &str| {
            named(name)
                .filter(|file| imported_as(self.paths[*file]) == name)
                .collect::<Vec<_>>()
        };
        let is_found = |files: &Vec<usize>| !files.is_empty();
        let language = Language::from_path(path);
        let found = if language == Some(Language::Go) {
            endings(import).map(exactly).find(is_found)
        } else if let Some(target) = relative(path, import, language == Some(Language::Rust)) {
            // The end of an import may name something inside the file.
            beginnings(&target).map(exactly).find(is_found)
        } else {
            let nearest = |name| {
                named(name).min_by_key(|file| std::cmp::Reverse(nearness(path, self.paths[*file])))
            };
            beginnings(import.trim_start_matches("crate/"))
                .find_map(nearest)
                .map(|file| vec![file])
        };
        found.unwrap_or_default()
    }
}

/// Go imports whole folders.
fn imported_as(path: &str) -> &str {
    if Language::from_path(path) == Some(Language::Go) {
        paths::split(path).0
    } else {
        name_of(path)
    }
}

/// Where an import leads from the root, if it is relative to the importer.
fn relative(importer: &str, import: &str, is_rust: bool) -> Option<String> {
    let start = match import.split('/').next()? {
        "self" if is_rust && matches!(paths::stem(importer), "lib" | "main") => {
            paths::split(importer).0
        }
        "self" | "super" if is_rust => name_of(importer),
        "." | ".." => paths::split(importer).0,
        _ => return None,
    };
    let mut target = Vec::new();
    for part in start.split('/').chain(import.split('/')) {
        match part {
            "" | "." | "self" => {}
            ".." | "super" => drop(target.pop()),
            part => target.push(part),
        }
    }
    Some(target.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 12] = [
        "src/shop/__init__.py",
        "src/shop/cart.py",
        "web/app.ts",
        "web/ui/index.ts",
        "cmd/main.go",
        "store/a.go",
        "store/b.go",
        "rs/src/lib.rs",
        "rs/src/net/mod.rs",
        "rs/src/net/tcp.rs",
        "java/org/x/Tax.java",
        "lib/gem/rate.rb",
    ];

    fn shown(files: &[usize]) -> String {
        files
            .iter()
            .map(|file| PATHS[*file])
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn imports_lead_to_files() {
        for (importer, import, files) in [
            (0, "./cart/Cart", "src/shop/cart.py"),
            (1, "shop/VERSION", "src/shop/__init__.py"),
            (1, "os/path", ""),
            (2, "./ui", "web/ui/index.ts"),
            (3, "../app", "web/app.ts"),
            (4, "example.invalid/m/store", "store/a.go store/b.go"),
            (7, "self/net", "rs/src/net/mod.rs"),
            (7, "crate/net/tcp/Stream", "rs/src/net/tcp.rs"),
            (9, "super/Error", "rs/src/net/mod.rs"),
            (10, "org/x/Tax/RATE", "java/org/x/Tax.java"),
            (11, "gem/rate", "lib/gem/rate.rb"),
        ] {
            assert_eq!(
                shown(&Modules::new(&PATHS).imported_by(importer, import)),
                files,
                "{import}"
            );
        }
    }

    #[test]
    fn a_path_from_another_machine_is_found_but_not_a_namesake() {
        let modules = Modules::new(&PATHS);
        let found = [
            "/venv/site-packages/shop/cart.py",
            "cart.py",
            "/venv/other/cart.py",
        ]
        .map(|path| shown(modules.at_path(path)));
        assert_eq!(found, ["src/shop/cart.py", "src/shop/cart.py", ""]);
    }
}
