//! A workspace in a temporary folder, and `relo` run inside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use serde_json::Value;

pub struct Env {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

pub struct Transcript {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Env {
    pub fn empty() -> Self {
        Self {
            folder: tempfile::Builder::new()
                .prefix("pr_1 work é")
                .tempdir()
                .unwrap(),
            variables: Vec::new(),
        }
    }

    /// A writable copy of some of the things in `source`.
    pub fn copy_of(source: &Path, names: &[&str]) -> Self {
        let env = Self::empty();
        for name in names {
            for (path, bytes) in files_below(source, name) {
                env.write(&path, bytes);
            }
        }
        env
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    /// The command has an empty environment, so that no real agent, login or `git` can be found.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = match words.next() {
            Some("relo") => env!("CARGO_BIN_EXE_relo"),
            Some("relox") => env!("CARGO_BIN_EXE_relox"),
            other => panic!("{other:?} is not one of our programs"),
        };
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(self.folder.path())
            .env_clear()
            .env("PATH", self.path("bin"));
        command
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Transcript {
        Transcript::capture(&mut self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Transcript {
        self.run(line).exits(0)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Replaces the first `old`, which must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let content = self.read(path);
        assert!(content.contains(old), "{path} has no {old:?}");
        self.write(path, content.replacen(old, new, 1));
    }

    pub fn edit_json(&self, path: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.json(path);
        change(&mut value);
        self.write(path, format!("{value:#}\n"));
    }

    /// Adds lines to the config.
    pub fn configure(&self, yaml: &str) {
        self.write(
            "reviewlore.yaml",
            format!("{}{yaml}\n", self.read("reviewlore.yaml")),
        );
    }

    pub fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    /// Commits the whole folder to a repository in it, on the branch `main`.
    pub fn commit_all(&self) {
        let repository = git2::Repository::init_opts(
            self.path(""),
            git2::RepositoryInitOptions::new().initial_head("main"),
        )
        .unwrap();
        let mut index = repository.index().unwrap();
        index
            .add_all(["*"], git2::IndexAddOption::DEFAULT, None)
            .unwrap();
        let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
        let author = git2::Signature::now("author-1", "author-1@example.invalid").unwrap();
        repository
            .commit(Some("HEAD"), &author, &author, "Results", &tree, &[])
            .unwrap();
    }

    /// Deletes stages 2 to 9.
    pub fn remove_derived(&self, project: &str) {
        for entry in fs::read_dir(self.path(&format!("data/{project}"))).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.starts_with(|first| ('2'..='9').contains(&first)) {
                self.remove(&format!("data/{project}/{name}"));
            }
        }
    }

    pub fn files(&self, below: &str) -> Files {
        files_below(self.folder.path(), below)
    }

    /// The one file below a folder whose path ends with `ending`.
    #[track_caller]
    pub fn find(&self, below: &str, ending: &str) -> String {
        let found: Vec<String> = self
            .files(below)
            .into_keys()
            .filter(|path| path.ends_with(ending))
            .collect();
        assert_eq!(found.len(), 1, "{found:?}");
        found[0].clone()
    }

    /// Each envelope, by its path.
    pub fn envelopes(&self) -> BTreeMap<String, Value> {
        self.files("data/envelopes")
            .into_iter()
            .map(|(path, bytes)| (path, serde_json::from_slice(&bytes).unwrap()))
            .collect()
    }

    #[track_caller]
    pub fn assert_files(&self, below: &str, expected: &Files) {
        let found = self.files(below);
        let differing: Vec<&String> = found
            .keys()
            .chain(expected.keys())
            .filter(|path| found.get(*path) != expected.get(*path))
            .collect();
        assert!(differing.is_empty(), "these files differ: {differing:?}");
    }
}

pub type Files = BTreeMap<String, Vec<u8>>;

fn files_below(root: &Path, path: &str) -> Files {
    let mut files = Files::new();
    if let Ok(entries) = fs::read_dir(root.join(path)) {
        for entry in entries {
            let name = entry.unwrap().file_name();
            files.extend(files_below(
                root,
                &format!("{path}/{}", name.to_string_lossy()),
            ));
        }
    } else if let Ok(bytes) = fs::read(root.join(path)) {
        files.insert(path.to_owned(), bytes);
    }
    files
}

impl Transcript {
    /// Runs the command to its end.
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output
            .status
            .code()
            .unwrap_or_else(|| panic!("{command:?} was ended: {output:?}"));
        Self {
            code,
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that stdout or stderr contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{self}"
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        write!(f, "[exit {}]", self.code)
    }
}
