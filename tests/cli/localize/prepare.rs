//! `--prepare`, against a mock of huggingface.co on the loopback interface and a remote in a folder.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::datasets::{SNAPPY, ZSTD};
use super::shop::{BASE, LOCALIZE, instance, shop};
use crate::env::Env;

const BY_NAME: &str = "relo localize --dataset demo/issues --repo-cache repos";
const KEPT: &str = "repos/datasets/demo__issues";

/// Starts a server. Returns its address, and a log of the head of each request that it gets.
fn serve(
    reply: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static,
) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let heads = Arc::<Mutex<Vec<_>>>::default();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let log = Arc::clone(&heads);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let (status, body) = reply(head[0].split(' ').nth(1).unwrap());
            log.lock().unwrap().push(head.join("\n"));
            let mut response =
                format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n").into_bytes();
            response.extend(body);
            let _ = stream.write_all(&response);
        }
    });
    (address, heads)
}

/// Points `env` at a hub that redirects to a storage server for `file`. Returns the request logs of the hub and of
/// the storage server.
pub fn hub(env: &mut Env, file: &'static [u8]) -> [Arc<Mutex<Vec<String>>>; 2] {
    let (storage, to_storage) = serve(|_| ("200 OK".into(), file.into()));
    let (hub, to_hub) =
        serve(
            move |path| match path.strip_prefix("/api/datasets/demo/issues/parquet") {
                Some("") => (
                    "200 OK".into(),
                    json!({"default": {"test": ["0.parquet"], "dev": ["0.parquet", "1.parquet"]}})
                        .to_string()
                        .into(),
                ),
                Some("/default/test/0.parquet" | "/default/dev/0.parquet") => {
                    (format!("302 Found\r\nlocation: {storage}/file"), Vec::new())
                }
                Some(_) => ("503 Busy".into(), Vec::new()),
                None => ("401 Unauthorized".into(), Vec::new()),
            },
        );
    env.set("HF_ENDPOINT", hub);
    env.set("HF_TOKEN", "dummy-token");
    [to_hub, to_storage]
}

#[test]
fn a_dataset_is_downloaded_once_and_the_token_stays_with_the_hub() {
    let mut env = shop();
    let requests = hub(&mut env, SNAPPY);
    let with_token = || {
        requests.each_ref().map(|heads| {
            heads
                .lock()
                .unwrap()
                .iter()
                .map(|head| head.contains("Bearer dummy-token"))
                .collect::<Vec<_>>()
        })
    };
    env.run(BY_NAME)
        .exits(2)
        .says("--prepare downloads its `test` split");
    env.ok(&format!("{BY_NAME} --prepare --dry-run"))
        .says("would download demo/issues");
    assert_eq!(with_token(), [vec![], Vec::<bool>::new()]);
    for options in ["--prepare", "--prepare", ""] {
        env.ok(&format!("{BY_NAME} {options}"))
            .says("on 2 instances of demo/issues");
    }
    assert_eq!(with_token(), [vec![true, true], vec![false]]);
    assert_eq!(
        env.read(&format!("{KEPT}/test.sha256")),
        format!("{}  test-0.parquet\n", hex::encode(Sha256::digest(SNAPPY)))
    );
}

#[test]
fn the_pin_holds_against_a_changed_file_and_a_changed_hub() {
    let mut env = shop();
    let file = format!("{KEPT}/test-0.parquet");
    hub(&mut env, SNAPPY);
    env.ok(&format!("{BY_NAME} --prepare"));
    env.write(&file, ZSTD);
    env.run(BY_NAME)
        .exits(2)
        .says("its SHA-256 is not the one in");
    env.remove(&file);
    env.ok(&format!("{BY_NAME} --prepare"));
    env.remove(&file);
    hub(&mut env, ZSTD);
    env.run(&format!("{BY_NAME} --prepare"))
        .exits(2)
        .says("demo/issues has changed since it was pinned");
    assert_eq!(env.files(KEPT).len(), 1);
}

#[test]
fn a_failed_download_keeps_nothing() {
    let mut env = shop();
    hub(&mut env, SNAPPY);
    env.run(&format!("{BY_NAME} --prepare --split dev"))
        .exits(4)
        .says("HTTP 503");
    env.run(&format!("{BY_NAME} --prepare --split tests"))
        .exits(2)
        .says("did you mean `test`?");
    env.run(&format!("{BY_NAME} --prepare --split ../x"))
        .exits(2)
        .says("not the name of a split");
    env.run("relo localize --dataset demo/gated --repo-cache repos --prepare")
        .exits(2)
        .says("needs HF_TOKEN");
    hub(&mut env, &SNAPPY[..100]);
    env.run(&format!("{BY_NAME} --prepare"))
        .exits(4)
        .says("not a whole Parquet file");
    assert_eq!(env.files("repos/datasets").len(), 0);
}

/// Lets `git` be found, and has it reach nothing but the folder `forge`.
pub fn clone_from_folder(env: &mut Env) {
    env.set("PATH", std::env::var("PATH").unwrap());
    env.set("GIT_ALLOW_PROTOCOL", "file");
    env.set("GIT_CONFIG_COUNT", "1");
    env.set(
        "GIT_CONFIG_KEY_0",
        format!("url.{}/.insteadOf", env.path("forge").display()),
    );
    env.set("GIT_CONFIG_VALUE_0", "https://github.com/");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn what_is_missing_is_cloned_with_git_and_never_changed_again() {
    let mut env = shop();
    std::fs::create_dir_all(env.path("forge/demo")).unwrap();
    std::fs::rename(
        env.path("repos/demo__shop"),
        env.path("forge/demo/shop.git"),
    )
    .unwrap();
    let [on_branch, mut on_none, mut gone] =
        [1, 2, 3].map(|number| instance(number, "Tax", "shop/tax.py"));
    let proposed = env.commit("forge/demo/shop.git", "Propose", &[("shop/new.py", "")]);
    env.write(
        "forge/demo/shop.git/refs/pull/1/head",
        format!("{proposed}\n"),
    );
    env.write("forge/demo/shop.git/refs/heads/main", format!("{BASE}\n"));
    on_none["base_commit"] = json!(proposed);
    gone["repo"] = json!("demo/gone");
    env.instances(&[on_branch, on_none, gone]);

    let prepare = format!("{LOCALIZE} --prepare");
    env.run(&prepare)
        .exits(4)
        .says("cannot clone demo/shop: cannot run git");
    clone_from_folder(&mut env);
    env.ok(&format!("{prepare} --dry-run"))
        .says("would clone demo/shop");
    assert_eq!(env.files("repos").len(), 0);

    env.run(&prepare)
        .exits(4)
        .says("on 2 instances")
        .says("warning: cannot clone demo/gone");
    assert_eq!(std::fs::read_dir(env.path("repos")).unwrap().count(), 1);
    assert!(env.path("repos/demo__shop/HEAD").is_file());
    let clone = env.files("repos");
    env.commit("forge/demo/shop.git", "Later", &[("shop/later.py", "")]);
    env.run(&prepare).exits(4);
    env.assert_files("repos", &clone);
}

#[test]
fn a_listing_cannot_escape_the_cache_or_exceed_the_size_limit() {
    for (listing, problem) in [
        (
            json!({"../..": {"test": ["0.parquet"]}}),
            "it has no default subset",
        ),
        (
            json!({"default": {"test": ["0.parquet"]}}),
            "it is over 4096 MiB",
        ),
    ] {
        let mut env = shop();
        let (hub, _) = serve(move |path| {
            if path.ends_with("/parquet") {
                ("200 OK".into(), listing.to_string().into())
            } else {
                ("200 OK\r\ncontent-length: 5000000000".into(), Vec::new())
            }
        });
        env.set("HF_ENDPOINT", hub);
        env.run(&format!("{BY_NAME} --prepare"))
            .exits(2)
            .says(problem);
        assert!(env.files("repos/datasets").is_empty());
    }
}
