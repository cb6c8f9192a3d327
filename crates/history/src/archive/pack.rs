//! Compressing into a session's folder, in ways that leave its present manifest true.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use baton_agents::RawLog;
use baton_os::fs::{open_private, truncate};
use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use super::manifest::{FRAME, Frame, Member};
use super::{Error, frames, layout};

const LEVEL: i32 = 3;
/// Each append makes a frame, and small frames compress badly. Past this many they are joined.
const MAX_SMALL_FRAMES: usize = 64;

pub(super) struct Packer<'a> {
    folder: &'a Path,
    /// Whether what the folder has is taken to be whole, without decompressing it.
    pub is_trusted: bool,
    last_number: u64,
    compressor: Compressor<'static>,
    /// Each file that was written to, with its length before if it existed.
    touched: Vec<(PathBuf, Option<u64>)>,
    /// Bytes that were compressed, and what they came to.
    pub plain: u64,
    pub stored: u64,
}

impl<'a> Packer<'a> {
    pub fn new(folder: &'a Path, is_trusted: bool) -> Result<Self, Error> {
        let number = |name: &String| name.split('.').next()?.parse().ok();
        let last_number = layout::names(folder)?.iter().filter_map(number).max().unwrap_or(0);
        let mut compressor = Compressor::new(LEVEL).map_err(Error::io("write", folder))?;
        compressor.set_parameter(CParameter::ChecksumFlag(true)).map_err(Error::io("write", folder))?;
        Ok(Self { folder, is_trusted, last_number, compressor, touched: Vec::new(), plain: 0, stored: 0 })
    }

    /// Stores `original`. Frames of `old` are used again for as long as their bytes are the same,
    /// and if all are, the rest is appended to its file.
    pub fn pack(&mut self, mut original: RawLog, old: Option<&Member>) -> Result<Member, Error> {
        let (mut member, mut chunk) = match old {
            Some(old) => self.compare(&mut original, old)?,
            None => {
                (Member { name: original.name.clone(), file: String::new(), frames: Vec::new() }, Vec::new())
            }
        };
        fill(&mut original, &mut chunk, FRAME)?;
        let is_append = old == Some(&member);
        if is_append && chunk.is_empty() {
            return Ok(member);
        }
        let reused = member.stored();
        if !is_append {
            self.last_number += 1;
            member.file = format!("{}.zst", self.last_number);
        }
        let path = self.folder.join(&member.file);
        let failed = |error| Error::io("write", &path)(error);
        let mut file = open_private(&path)?;
        self.touched.push((path.clone(), is_append.then_some(reused)));
        if is_append {
            truncate(&file, reused).map_err(failed)?;
        } else if let Some(old) = old.filter(|_| reused > 0) {
            let old = File::open(self.folder.join(&old.file)).map_err(failed)?;
            io::copy(&mut old.take(reused), &mut file).map_err(failed)?;
        }
        while !chunk.is_empty() {
            let packed = self.compressor.compress(&chunk).map_err(failed)?;
            file.write_all(&packed).map_err(failed)?;
            member.frames.push(Frame(packed.len() as u32, chunk.len() as u32));
            self.plain += chunk.len() as u64;
            self.stored += packed.len() as u64;
            chunk.clear();
            fill(&mut original, &mut chunk, FRAME)?;
        }
        file.sync_all().map_err(failed)?;
        Ok(member)
    }

    /// The start of `old` that `original` has too, and what was read of `original` beyond that.
    fn compare(&self, original: &mut RawLog, old: &Member) -> Result<(Member, Vec<u8>), Error> {
        let path = self.folder.join(&old.file);
        let (mut same, mut chunk, mut offset) = (Member { frames: Vec::new(), ..old.clone() }, Vec::new(), 0);
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok((Member { file: String::new(), ..same }, chunk));
            }
            other => other.map_err(Error::io("read", &path))?,
        };
        let is_small = |frame: &&Frame| (frame.1 as usize) < FRAME / 4;
        let is_fragmented = old.frames.iter().filter(is_small).count() > MAX_SMALL_FRAMES;
        for frame in old.frames.iter().take_while(|frame| !(is_fragmented && is_small(frame))) {
            fill(original, &mut chunk, frame.1 as usize)?;
            let is_same = if self.is_trusted {
                frames::was_made_from(&file, offset, *frame, &chunk)
            } else {
                frames::unpack(&file, offset, *frame).map_err(Error::io("read", &path))?.as_ref()
                    == Some(&chunk)
            };
            if !is_same {
                break;
            }
            chunk.clear();
            offset += u64::from(frame.0);
            same.frames.push(*frame);
        }
        Ok((same, chunk))
    }

    /// Takes back all that was written.
    pub fn undo(&mut self) -> Result<(), Error> {
        (self.plain, self.stored) = (0, 0);
        self.touched.drain(..).try_for_each(|(path, len)| match len {
            Some(len) => {
                let file = OpenOptions::new().write(true).open(&path);
                file.and_then(|file| truncate(&file, len)).map_err(Error::io("write", &path))
            }
            None => layout::remove(&path),
        })
    }
}

/// Reads until `chunk` has `len` bytes, or there are no more.
fn fill(original: &mut RawLog, chunk: &mut Vec<u8>, len: usize) -> Result<(), Error> {
    let wanted = len.saturating_sub(chunk.len()) as u64;
    (&mut original.bytes).take(wanted).read_to_end(chunk).map(drop).map_err(Error::io("read", &original.path))
}
