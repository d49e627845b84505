//! A file's bytes as blocks of whole lines.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;

use super::archive;
use super::cursor::is_line_end;

/// Large enough that handing a block to a thread costs nothing, small enough to stay in its cache.
pub(super) const BLOCK_BYTES: usize = 128 << 10;
/// Bounds the memory that a file with no line ends can take.
const MAX_LINE_BYTES: usize = 16 << 20;
/// The most that deflate can expand its input.
const MAX_INFLATION: u64 = 1032;

pub(super) struct Input<'a> {
    /// The path of the text within its archive, if it has one.
    pub member: Option<String>,
    text: Box<dyn Read + Send + 'a>,
    block_bytes: usize,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    /// Kept until the lines before it are handed out, so that it is reported at its own line.
    failure: Option<io::Error>,
    ended: bool,
    gzipped: bool,
    length: Option<u64>,
    consumed: Arc<AtomicU64>,
}

/// Counts the bytes that are read from `source`.
struct Counted<R> {
    source: R,
    consumed: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.consumed.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl<'a> Input<'a> {
    /// `length` is that of `source`, if it is known.
    pub fn new(
        name: &str,
        mut source: Box<dyn Read + Send + 'a>,
        length: Option<u64>,
        block_bytes: usize,
    ) -> io::Result<Self> {
        let mut magic = Vec::new();
        source.by_ref().take(2).read_to_end(&mut magic)?;
        let gzipped = magic == [0x1f, 0x8b];
        let consumed = Arc::default();
        let bytes = Counted {
            source: io::Cursor::new(magic).chain(source),
            consumed: Arc::clone(&consumed),
        };
        let text: Box<dyn Read + Send> = if gzipped {
            Box::new(MultiGzDecoder::new(bytes))
        } else {
            Box::new(bytes)
        };
        let (member, text) = archive::unpack(name, text)?;
        #[cfg(feature = "utf16")]
        let text = Box::new(
            encoding_rs_io::DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .build(text),
        );
        Ok(Input {
            member,
            text,
            block_bytes,
            pending: Vec::new(),
            failure: None,
            ended: false,
            gzipped,
            length,
            consumed,
        })
    }

    /// The most text that the file can hold, if its length is known.
    pub fn capacity(&self) -> Option<u64> {
        Some(
            self.length?
                .saturating_mul(if self.gzipped { MAX_INFLATION } else { 1 }),
        )
    }

    /// The share of the file that has been read, if its length is known.
    pub fn share_read(&self) -> Option<f64> {
        Some((self.consumed.load(Ordering::Relaxed) as f64 / self.length? as f64).min(1.0))
    }

    /// Makes `lines` the start of the next block.
    pub fn put_back(&mut self, lines: &[u8]) {
        self.pending.splice(..0, lines.iter().copied());
    }

    /// Fills `block` with the next lines, each with its end. It is left empty after the last.
    pub fn next_block(&mut self, block: &mut Vec<u8>) -> io::Result<()> {
        block.clear();
        block.append(&mut self.pending);
        let mut searched = 0;
        while !self.ended {
            block.reserve(self.block_bytes);
            match self
                .text
                .by_ref()
                .take(self.block_bytes as u64)
                .read_to_end(block)
            {
                Ok(count) => self.ended = count < self.block_bytes,
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
            // A final CR may be the first half of a CRLF.
            let settled = block.strip_suffix(b"\r").unwrap_or(block);
            if let Some(end) = last_line_end(&settled[searched..]) {
                return self.keep_from(block, searched + end);
            }
            searched = settled.len();
            if searched > MAX_LINE_BYTES {
                let cause = format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20);
                self.failure = Some(io::Error::new(io::ErrorKind::InvalidData, cause));
                self.ended = true;
            }
        }
        if self.failure.is_some() {
            return match last_line_end(block) {
                Some(end) => self.keep_from(block, end),
                None => {
                    block.clear();
                    self.failure.take().map_or(Ok(()), Err)
                }
            };
        }
        if block.last().is_some_and(|&last| !is_line_end(last)) {
            block.push(b'\n');
        }
        Ok(())
    }

    fn keep_from(&mut self, block: &mut Vec<u8>, end: usize) -> io::Result<()> {
        self.pending.extend(block.drain(end..));
        Ok(())
    }
}

/// The length of the whole lines in `text`, if there is one.
fn last_line_end(text: &[u8]) -> Option<usize> {
    text.iter()
        .rposition(|&byte| is_line_end(byte))
        .map(|at| at + 1)
}
