//! Packs the sample's files, so that `relo init --sample` can unpack them from the binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SAMPLE: [&str; 5] = [
    "reviewlore.yaml",
    "EXPECTED-OUTPUT.md",
    "prompts",
    "data",
    "subject-repos",
];

fn main() -> io::Result<()> {
    // Only `collect` and its like need git, so their tests are left out where there is none.
    println!("cargo::rustc-check-cfg=cfg(has_git, fuzzing)");
    if Command::new("git").arg("--version").output().is_ok() {
        println!("cargo::rustc-cfg=has_git");
    }
    let mut files = Vec::new();
    for path in SAMPLE {
        println!("cargo::rerun-if-changed={path}");
        list(path, &mut files)?;
    }
    pack(files)
}

fn list(path: &str, files: &mut Vec<String>) -> io::Result<()> {
    if Path::new(path).is_file() {
        files.push(path.to_owned());
        return Ok(());
    }
    let names =
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    names
        .iter()
        .filter(|name| !name.starts_with('.'))
        .try_for_each(|name| list(&format!("{path}/{name}"), files))
}

/// The files repeat each other, so together they compress to a tenth of their size.
fn pack(files: Vec<String>) -> io::Result<()> {
    let mut contents = Vec::new();
    let mut places = Vec::new();
    for path in files {
        let start = contents.len();
        contents.extend(fs::read(&path)?);
        places.push((path, start..contents.len()));
    }
    let compressed = zstd::bulk::compress(&contents, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sample.zst"), compressed)?;
    fs::write(out.join("sample.rs"), format!("{places:?}"))
}
