//! A file as UTF-8 bytes that can be streamed or read at an offset, whatever its encoding.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use baton_os::fs;
use baton_session::text;

use super::storage::{ArchivedLog, ReadSeek};

const BUFFER: usize = 64 << 10;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// How far a compressed file can be read backwards without starting again.
const WINDOW: usize = 4 << 20;
/// A longer range is taken out of the window, although reading it again then starts from the beginning.
const MAX_COPIED: usize = 32 << 20;
const MAX_UTF16: u64 = 256 << 20;

pub(super) struct Input {
    pub stat: fs::Stat,
    file: File,
    encoding: Encoding,
}

enum Encoding {
    Plain,
    /// UTF-16, converted whole.
    Converted(Vec<u8>),
    Zstd(Option<Window>),
    /// An archived copy, with its length.
    Archived(Box<dyn ReadSeek>, u64),
}

/// The latest bytes of a stream that only goes forward.
struct Window {
    stream: Box<dyn Read>,
    start: u64,
    bytes: Vec<u8>,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let mut start = [0; 4];
        let read = fs::read_at(&file, &mut start, 0)?;
        text::refuse_unmarked_utf16(&start[..read])?;
        let encoding = if start == ZSTD_MAGIC {
            Encoding::Zstd(None)
        } else if text::is_utf16(&start[..read]) {
            Encoding::Converted(text::decode(&fs::read_at_most(path, MAX_UTF16)?).into_owned().into_bytes())
        } else {
            Encoding::Plain
        };
        Ok(Self { stat: fs::Stat::of(&file)?, file, encoding })
    }

    pub fn archived(ArchivedLog { file, len, bytes, .. }: ArchivedLog) -> io::Result<Self> {
        Ok(Self { stat: fs::Stat::of(&file)?, file, encoding: Encoding::Archived(bytes, len) })
    }

    /// Whether seeking is cheap and appends can be followed.
    pub fn is_plain(&self) -> bool {
        matches!(self.encoding, Encoding::Plain | Encoding::Archived(..))
    }

    /// The number of bytes, if it is plain.
    pub fn len(&self) -> u64 {
        if let Encoding::Archived(_, len) = self.encoding { len } else { self.stat.len }
    }

    /// All that it held when it was opened, if nothing has been read yet.
    pub fn into_stream(mut self) -> io::Result<Box<dyn Read>> {
        if !matches!(self.encoding, Encoding::Archived(..)) {
            self.file.rewind()?;
        }
        Ok(match self.encoding {
            Encoding::Plain => Box::new(self.file.take(self.stat.len)),
            Encoding::Converted(bytes) => Box::new(io::Cursor::new(bytes)),
            Encoding::Zstd(_) => Box::new(zstd::Decoder::new(self.file)?),
            Encoding::Archived(bytes, _) => bytes,
        })
    }

    /// Everything from `offset` on, which must be 0 unless the file is plain.
    pub fn stream(&mut self, offset: u64) -> io::Result<Box<dyn BufRead + '_>> {
        self.file.seek(SeekFrom::Start(offset))?;
        Ok(match &mut self.encoding {
            Encoding::Plain => Box::new(BufReader::with_capacity(BUFFER, &self.file)),
            Encoding::Converted(bytes) => Box::new(&bytes[..]),
            Encoding::Archived(bytes, _) => {
                bytes.seek(SeekFrom::Start(offset))?;
                Box::new(BufReader::with_capacity(BUFFER, bytes))
            }
            Encoding::Zstd(window) => {
                *window = None;
                Box::new(BufReader::with_capacity(BUFFER, zstd::Decoder::new(&self.file)?))
            }
        })
    }

    pub fn read_at(&mut self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let slice = |bytes: &[u8], from: u64| {
            let part = bytes.get(from as usize..).and_then(|rest| rest.get(..len));
            part.map(<[u8]>::to_vec).ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))
        };
        match &mut self.encoding {
            Encoding::Plain => {
                let mut bytes = vec![0; len];
                fs::read_exact_at(&self.file, &mut bytes, offset).map(|()| bytes)
            }
            Encoding::Converted(bytes) => slice(bytes, offset),
            Encoding::Archived(archived, _) => {
                let mut bytes = vec![0; len];
                archived.seek(SeekFrom::Start(offset))?;
                archived.read_exact(&mut bytes).map(|()| bytes)
            }
            Encoding::Zstd(slot) => {
                let window = match slot.take().filter(|window| window.start <= offset) {
                    Some(window) => slot.insert(window),
                    None => {
                        self.file.rewind()?;
                        let stream = Box::new(zstd::Decoder::new(self.file.try_clone()?)?);
                        slot.insert(Window { stream, start: 0, bytes: Vec::new() })
                    }
                };
                window.reach(offset, len)?;
                if len > MAX_COPIED {
                    window.take(offset, len)
                } else {
                    slice(&window.bytes, offset - window.start)
                }
            }
        }
    }
}

/// Moves a stream that is at the start of its file past a byte order mark, and returns the mark's length.
pub(super) fn skip_mark(stream: &mut dyn BufRead) -> io::Result<u64> {
    let len = text::mark_len(stream.fill_buf()?);
    stream.consume(len);
    Ok(len as u64)
}

impl Window {
    /// Returns a range that it has reached, and keeps only what follows.
    fn take(&mut self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let from = (offset - self.start) as usize;
        let rest = self.bytes.get(from + len..).ok_or(io::ErrorKind::UnexpectedEof)?.to_vec();
        let mut bytes = std::mem::replace(&mut self.bytes, rest);
        self.start = offset + len as u64;
        bytes.truncate(from + len);
        bytes.drain(..from);
        Ok(bytes)
    }

    /// Reads on until the window holds the range, or the stream ends.
    fn reach(&mut self, offset: u64, len: usize) -> io::Result<()> {
        while self.start + (self.bytes.len() as u64) < offset + len as u64 {
            let behind = ((offset - self.start) as usize).min(self.bytes.len());
            if behind > 2 * WINDOW {
                self.bytes.drain(..behind - WINDOW);
                self.start += (behind - WINDOW) as u64;
            }
            if (&mut self.stream).take(BUFFER as u64).read_to_end(&mut self.bytes)? == 0 {
                break;
            }
        }
        Ok(())
    }
}
