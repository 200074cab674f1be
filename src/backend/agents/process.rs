//! Runs an agent's program to a deadline. All code that is specific to one system is here.

use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// How long a program has to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(2);

/// `None` if the deadline passed. However this ends, even by being dropped, the program's children end too.
pub async fn run(mut command: Command, input: &str, deadline: Duration) -> io::Result<Option<Output>> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn()?;
    let mut group = Group(child.id());
    let mut stdin = child.stdin.take().expect("stdin was piped");
    let feed = async move {
        // A program that exits without reading says why in its own output.
        let _ = stdin.write_all(input.as_bytes()).await;
    };
    let mut finished = std::pin::pin!(async { tokio::join!(feed, child.wait_with_output()).1 });
    let output = match tokio::time::timeout(deadline, &mut finished).await {
        Ok(output) => output.map(Some),
        Err(_) => {
            group.signal(false);
            if tokio::time::timeout(GRACE, finished).await.is_err() {
                return Ok(None);
            }
            Ok(None)
        }
    };
    // The program has been reaped, so its id may already be another's.
    group.0 = None;
    output
}

/// Waits for Ctrl-C or a request to end. Agents run in groups of their own, so neither reaches them.
pub async fn interrupted() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminated = signal(SignalKind::terminate())?;
        tokio::select! {
            outcome = tokio::signal::ctrl_c() => outcome,
            _ = terminated.recv() => Ok(()),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

/// A process group that is killed when this is dropped.
struct Group(Option<u32>);

impl Group {
    #[cfg(unix)]
    fn signal(&self, is_final: bool) {
        use nix::sys::signal::{Signal, killpg};
        if let Some(id) = self.0.and_then(|id| i32::try_from(id).ok()) {
            // It fails only if the group is already gone.
            let _ = killpg(nix::unistd::Pid::from_raw(id), if is_final { Signal::SIGKILL } else { Signal::SIGTERM });
        }
    }

    /// Elsewhere there are no groups, and dropping the child kills it.
    #[cfg(not(unix))]
    fn signal(&self, _is_final: bool) {}
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(true);
    }
}
