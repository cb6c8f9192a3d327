//! Reading a member at any offset. Frames are independent, so a damaged one costs only itself.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::manifest::{Frame, Member};

/// The content of the frame at `offset`, or `None` if it is cut short or fails its checksum.
pub(super) fn unpack(file: &File, offset: u64, Frame(stored, plain): Frame) -> io::Result<Option<Vec<u8>>> {
    let mut packed = vec![0; stored as usize];
    match file.read_exact_at(&mut packed, offset) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    Ok(zstd::bulk::decompress(&packed, plain as usize).ok().filter(|bytes| bytes.len() == plain as usize))
}

pub(super) struct Reader {
    file: File,
    /// Each frame, after its offsets in the content and in the file.
    frames: Vec<(u64, u64, Frame)>,
    position: u64,
    /// The frame that was read last, with its offset in the content.
    current: (u64, Vec<u8>),
    is_damaged: Arc<AtomicBool>,
}

impl Reader {
    pub fn new(file: File, member: &Member, is_damaged: Arc<AtomicBool>) -> Self {
        let (mut plain, mut stored) = (0, 0);
        let place = |frame: &Frame| {
            let placed = (plain, stored, *frame);
            stored += u64::from(frame.0);
            plain += u64::from(frame.1);
            placed
        };
        let frames = member.frames.iter().map(place).collect();
        Self { file, frames, position: 0, current: (0, Vec::new()), is_damaged }
    }

    /// A lost frame reads as a line of NULs, so that all that follows keeps its offset.
    fn stand_in(&self, frame: Frame) -> Vec<u8> {
        self.is_damaged.store(true, Ordering::Relaxed);
        let mut blank = vec![0; (frame.1 as usize).saturating_sub(1)];
        blank.push(b'\n');
        blank
    }
}

impl Read for Reader {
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

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let len = self.frames.last().map_or(0, |(start, _, frame)| start + u64::from(frame.1));
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => len.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
