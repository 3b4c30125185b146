//! How much one input may unpack to, in all its files and layers together.

use super::{Blob, Store};
use crate::labels::size_label;
use crate::limits::{UNPACK_FREE_BYTES, UNPACK_RATIO, UNPACKED_BYTES};
use std::cell::Cell;
use std::io;
use std::rc::Rc;

/// It grows as packed bytes are read, so a bomb is refused at its start however large it is.
#[derive(Default)]
pub struct Allowance {
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

impl Allowance {
    /// The same bytes, which count as packed ones once they are read. Only an outermost layer may earn.
    pub fn earning(self: &Rc<Self>, blob: &Blob) -> Blob {
        let earning = Earning { blob: blob.clone(), uncounted: Cell::new(blob.size()), allowance: self.clone() };
        Blob::new(earning, blob.size())
    }

    pub fn spend(&self, bytes: usize) -> io::Result<()> {
        let unpacked = self.unpacked.get() + bytes as u64;
        Self::check(self.packed.get(), unpacked)?;
        self.unpacked.set(unpacked);
        Ok(())
    }

    pub fn check(packed: u64, unpacked: u64) -> io::Result<()> {
        let limit = if unpacked > UNPACKED_BYTES {
            size_label(UNPACKED_BYTES)
        } else if unpacked > UNPACK_FREE_BYTES + packed.saturating_mul(UNPACK_RATIO) {
            format!("{UNPACK_RATIO} times its size")
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("the input unpacks to more than the limit of {limit}")))
    }
}

struct Earning {
    blob: Blob,
    /// Reading the same bytes again earns no more than the whole would.
    uncounted: Cell<u64>,
    allowance: Rc<Allowance>,
}

impl Store for Earning {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let earned = self.uncounted.get().min(buffer.len() as u64);
        self.uncounted.update(|bytes| bytes - earned);
        self.allowance.packed.update(|bytes| bytes + earned);
        self.blob.read_at(offset, buffer)
    }
}
