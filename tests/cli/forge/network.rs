//! A self-hosted forge behind a certificate of its own, and behind a proxy.

use std::io::{self, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, mpsc};

use rustls::pki_types::PrivateKeyDer;

use super::mock::*;
use crate::env::Env;

fn certificate() -> rcgen::CertifiedKey<rcgen::KeyPair> {
    rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap()
}

/// A mock that serves HTTPS, and a workspace that trusts its certificate through `root.pem`.
fn encrypted() -> (Mock, Env) {
    let own = certificate();
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "it is the one provider that is built")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let tls = tls
        .with_no_client_auth()
        .with_single_cert(vec![own.cert.der().clone()], key);
    let mut mock = Mock::start(Platform::GitLab, Some(Arc::new(tls.unwrap())));
    mock.add(&Pr::new(1, Workflow::Merge));
    let mut env = mock.env();
    env.write("root.pem", own.cert.pem());
    env.set("SSL_CERT_FILE", "root.pem");
    (mock, env)
}

/// Starts a proxy that tunnels only to `mock`. Returns its URL, and a channel with the first line of each request.
fn proxy(mock: &Mock) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (seen, lines) = mpsc::channel();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let target = mock.url.replace("https://", "");
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut head = server::head(&mut BufReader::new(&client)).unwrap();
            seen.send(head.remove(0)).unwrap();
            let Ok(forge) = TcpStream::connect(&target) else {
                continue;
            };
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            for (mut from, mut to) in [
                (client.try_clone().unwrap(), forge.try_clone().unwrap()),
                (forge, client),
            ] {
                std::thread::spawn(move || {
                    io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write))
                });
            }
        }
    });
    (url, lines)
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "elsewhere the system's verifier does not read SSL_CERT_FILE"
)]
fn only_a_trusted_certificate_gets_the_token() {
    let (mock, env) = encrypted();
    env.ok("relo collect").says("1 PR with 1 thread");
    mock.requests();
    env.write("root.pem", certificate().cert.pem());
    env.run("relo collect").exits(2).says("set SSL_CERT_FILE");
    assert!(mock.requests().is_empty());
}

#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "elsewhere the system's verifier does not read SSL_CERT_FILE"
)]
fn requests_go_through_the_proxy() {
    let (mock, mut env) = encrypted();
    let (url, lines) = proxy(&mock);
    env.set("HTTPS_PROXY", url);
    env.ok("relo collect").says("1 PR with 1 thread");
    let tunnel = format!("CONNECT {} HTTP/1.1", mock.url.replace("https://", ""));
    assert_eq!(
        Vec::from_iter(lines.try_iter()),
        vec![tunnel; mock.requests().len()]
    );
    env.set("NO_PROXY", "127.0.0.1");
    env.ok("relo collect");
    assert_eq!(lines.try_iter().count(), 0);
}

#[test]
fn an_unencrypted_token_never_passes_a_proxy() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let proxy = Mock::plain(Platform::GitHub, []);
    let mut env = mock.env();
    env.set("HTTP_PROXY", &proxy.url);
    env.ok("relo collect");
    assert!(proxy.requests().is_empty());
}
