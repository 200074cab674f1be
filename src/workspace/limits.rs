//! The most that is read of any one input. Each is far above real use, and is there so that a wrong input is refused
//! and does not fill the memory. docs/limits.md states them.
//!
//! A file or a dataset past its limit is bad input, and exits 2. The others exit 4. An agent that passes its limit is
//! stopped, and its call has no answer, is not recorded, and is not sent again in that run.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Limit {
    mebibytes: u64,
    subject: &'static str,
}

pub const FILE: Limit = Limit {
    mebibytes: 256,
    subject: "a file",
};
pub const DATASET: Limit = Limit {
    mebibytes: 4_096,
    subject: "a dataset's file",
};
pub const FORGE_REPLY: Limit = Limit {
    mebibytes: 128,
    subject: "a forge's reply",
};
/// The limit for all that an agent prints or sends for one call.
pub const ANSWER: Limit = Limit {
    mebibytes: 32,
    subject: "an answer",
};

impl Limit {
    pub fn bytes(self) -> u64 {
        self.mebibytes << 20
    }

    pub fn check(self, size: u64) -> io::Result<()> {
        let problem = || {
            format!(
                "it is over {} MiB, which is the limit for {}",
                self.mebibytes, self.subject
            )
        };
        if size > self.bytes() {
            Err(io::Error::new(ErrorKind::FileTooLarge, problem()))
        } else {
            Ok(())
        }
    }

    /// A file that states its size is refused unread. A pipe or a device is read up to the limit.
    pub fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let size = if metadata.is_file() {
            Some(metadata.len())
        } else {
            None
        };
        self.check(size.unwrap_or(0))?;
        self.read_from(file, size)
    }

    pub fn read_from(self, source: impl Read, size: Option<u64>) -> io::Result<Vec<u8>> {
        // Room that stays unused costs no memory, while growing by doubling would take several times the limit.
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(size.unwrap_or(FILE.bytes()) + 1).unwrap_or(0))?;
        source.take(self.bytes() + 1).read_to_end(&mut bytes)?;
        self.check(bytes.len() as u64)?;
        Ok(bytes)
    }
}
