//! Runs an agent's program to a deadline. All code that is specific to one system is here.
//!
//! If `relo` itself is killed, it cannot end the programs, and they run on until they finish.

use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::FusedFuture;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

use crate::error::{Error, Exit};
use crate::workspace::limits;

/// How long a program has to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(2);

/// Returns `None` if the deadline passed. The program's children are always ended too, even if
/// this future is dropped.
pub async fn run(
    mut command: Command,
    input: &str,
    deadline: Duration,
) -> io::Result<Option<Output>> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn()?;
    let group = ProcessGroup(child.id());
    let mut stdin = child.stdin.take().expect("stdin was piped");
    let stdout = child.stdout.take().expect("stdout was piped");
    let stderr = child.stderr.take().expect("stderr was piped");
    let mut out = Vec::new();
    let mut err = Vec::new();
    let status = {
        // A failed write is ignored, since a program that exits without reading its input says why
        // in its own output.
        let feed = async move { stdin.write_all(input.as_bytes()).await };
        let transfer = async {
            tokio::try_join!(feed.map(Ok), read(stdout, &mut out), read(stderr, &mut err))
        };
        let mut transfer = std::pin::pin!(transfer.fuse());
        let ended = async {
            loop {
                tokio::select! {
                    status = child.wait() => break status,
                    transferred = &mut transfer, if !transfer.is_terminated() => drop(transferred?),
                }
            }
        };
        let Ok(status) = timeout(deadline, ended).await else {
            group.signal(Ending::Terminate);
            let _ = timeout(GRACE, child.wait()).await;
            return Ok(None);
        };
        // Any process that it left running would keep the pipes open, and so delay its answer.
        drop(group);
        if !transfer.is_terminated() {
            timeout(GRACE, transfer).await.ok().transpose()?;
        }
        status?
    };
    Ok(Some(Output {
        status,
        stdout: out,
        stderr: err,
    }))
}

async fn read(pipe: impl AsyncRead + Unpin, into: &mut Vec<u8>) -> io::Result<()> {
    // If the pipe breaks, what was read until then is the whole output.
    let _ = pipe
        .take(limits::ANSWER.bytes() + 1)
        .read_to_end(into)
        .await;
    limits::ANSWER.check(into.len() as u64)
}

/// Waits for Ctrl-C or a request to end. Agents run in groups of their own, so neither reaches them.
pub async fn interrupted() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminated = signal(SignalKind::terminate())?;
        // Without a terminal, as under `nohup`, a hang-up stays as it was set.
        let has_terminal = io::IsTerminal::is_terminal(&io::stderr());
        let mut hung_up = signal(if has_terminal {
            SignalKind::hangup()
        } else {
            SignalKind::terminate()
        })?;
        tokio::select! {
            outcome = tokio::signal::ctrl_c() => outcome,
            _ = terminated.recv() => Ok(()),
            _ = hung_up.recv() => Ok(()),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

/// An interrupt drops `work`, which ends the programs that it started.
pub async fn unless_interrupted<T>(
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    tokio::select! {
        biased;
        Ok(()) = interrupted() => Err(Error::new(Exit::Interrupted, "interrupted")),
        outcome = work => outcome,
    }
}

enum Ending {
    /// The processes are asked to end.
    Terminate,
    Kill,
}

/// A process group that is killed when this is dropped.
struct ProcessGroup(
    #[cfg_attr(not(unix), allow(dead_code, reason = "there is no group to signal"))] Option<u32>,
);

impl ProcessGroup {
    #[cfg(unix)]
    fn signal(&self, ending: Ending) {
        use nix::sys::signal::{Signal, killpg};
        if let Some(id) = self.0.and_then(|id| i32::try_from(id).ok()) {
            let signal = match ending {
                Ending::Terminate => Signal::SIGTERM,
                Ending::Kill => Signal::SIGKILL,
            };
            // It fails only if the group is already gone.
            let _ = killpg(nix::unistd::Pid::from_raw(id), signal);
        }
    }

    /// Elsewhere there are no groups, and dropping the child kills it.
    #[cfg(not(unix))]
    fn signal(&self, _ending: Ending) {}
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Ending::Kill);
    }
}
