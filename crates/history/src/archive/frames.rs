//! Reading a member at any offset. Frames are independent, so a damaged one costs only itself.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use baton_os::fs::read_exact_at;
use twox_hash::XxHash64;

use super::manifest::{Frame, Member};

/// The content of the frame at `offset`, or `None` if it is cut short or fails its checksum.
pub(super) fn unpack(file: &File, offset: u64, Frame(stored, plain): Frame) -> io::Result<Option<Vec<u8>>> {
    let mut packed = vec![0; stored as usize];
    match read_exact_at(file, &mut packed, offset) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    Ok(zstd::bulk::decompress(&packed, plain as usize).ok().filter(|bytes| bytes.len() == plain as usize))
}

/// Whether the frame at `offset` was made from `bytes`, going by the checksum that zstd ends it with.
pub(super) fn was_made_from(file: &File, offset: u64, frame: Frame, bytes: &[u8]) -> bool {
    let mut checksum = [0; 4];
    bytes.len() == frame.1 as usize
        && read_exact_at(file, &mut checksum, (offset + u64::from(frame.0)).saturating_sub(4)).is_ok()
        && u32::from_le_bytes(checksum) == XxHash64::oneshot(0, bytes) as u32
}

/// The number of the last frame that has a line break, and so the start of any unfinished line.
pub(super) fn last_line(file: &File, member: &Member) -> io::Result<usize> {
    let mut offset = member.stored();
    for (number, frame) in member.frames.iter().enumerate().rev() {
        offset -= u64::from(frame.0);
        if unpack(file, offset, *frame)?.is_some_and(|bytes| bytes.contains(&b'\n')) {
            return Ok(number);
        }
    }
    Ok(0)
}

pub(super) struct FrameReader {
    file: File,
    /// Each frame, after its offsets in the content and in the file.
    frames: Vec<(u64, u64, Frame)>,
    position: u64,
    /// The frame that was read last, with its offset in the content.
    current: (u64, Vec<u8>),
    is_damaged: Arc<AtomicBool>,
}

impl FrameReader {
    /// The content starts with frame number `first`. Where the file is cut short, it ends with the first
    /// frame that is lost, however many more the manifest claims.
    pub fn new(file: File, member: &Member, first: usize, is_damaged: Arc<AtomicBool>) -> io::Result<Self> {
        let (skipped, frames) = member.frames.split_at(first.min(member.frames.len()));
        let (mut plain, mut stored) = (0, skipped.iter().map(|frame| u64::from(frame.0)).sum());
        let place = |frame: &Frame| {
            let placed = (plain, stored, *frame);
            stored += u64::from(frame.0);
            plain += u64::from(frame.1);
            placed
        };
        let end = file.metadata()?.len();
        let frames = frames.iter().map(place).take_while(|(_, offset, _)| *offset <= end).collect();
        Ok(Self { file, frames, position: 0, current: (0, Vec::new()), is_damaged })
    }

    pub fn len(&self) -> u64 {
        self.frames.last().map_or(0, |(start, _, frame)| start + u64::from(frame.1))
    }

    /// A lost frame reads as a line of NULs, so that all that follows keeps its offset.
    fn stand_in(&self, frame: Frame) -> Vec<u8> {
        self.is_damaged.store(true, Ordering::Relaxed);
        let mut blank = vec![0; (frame.1 as usize).saturating_sub(1)];
        blank.push(b'\n');
        blank
    }
}

impl Read for FrameReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !(self.current.0..self.current.0 + self.current.1.len() as u64).contains(&self.position) {
            let index =
                self.frames.partition_point(|(start, _, frame)| start + u64::from(frame.1) <= self.position);
            let Some(&(start, offset, frame)) = self.frames.get(index) else { return Ok(0) };
            self.current =
                (start, unpack(&self.file, offset, frame)?.unwrap_or_else(|| self.stand_in(frame)));
        }
        let len = (&self.current.1[(self.position - self.current.0) as usize..]).read(buffer)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for FrameReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.len().checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
