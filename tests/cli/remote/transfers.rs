//! Downloads that are cut off, or bring the wrong bytes.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use baton_os::ipc;
use baton_remote::files::{Files, OfferRecipient, Transfer, TransferState};
use baton_remote::{Dial, Error, RemoteCode};
use baton_state::hosts::Grants;

use super::{Home, Saying, Wire, code, host_id};

const SIZE: usize = 3 << 20;

/// The desk has offered a file to the laptop.
pub struct Offered {
    pub desk: Home,
    pub laptop: Home,
    pub id: String,
    bytes: Vec<u8>,
}

/// A link that breaks after so many bytes of each answer, and counts those that it carried.
struct Brittle<'a>(Wire<'a>, u64, Arc<AtomicU64>);

pub fn noise(size: usize) -> Vec<u8> {
    let mut block = vec![0; 65_521];
    fastrand::Rng::with_seed(7).fill(&mut block);
    let mut bytes = block.repeat(size / block.len() + 1);
    bytes.truncate(size);
    bytes
}

impl Offered {
    pub fn new(size: usize) -> Self {
        let (desk, laptop, bytes) = (Home::new(), Home::new(), noise(size));
        desk.trust('1', "first", Grants::default());
        laptop.trust('d', "first", Grants::default());
        desk.test.write("kiln/curve.bin", &bytes);
        let to = OfferRecipient { host_id: Some(host_id('1')), session: None };
        let offered = Files::new(&desk.env, &laptop.dialled_by('d'), None).offer(
            "curve.bin".as_ref(),
            to,
            None,
            &mut |_| false,
        );
        Self { id: offered.unwrap().transfer.id, desk, laptop, bytes }
    }

    pub fn accept(&self) -> Result<Transfer, Error> {
        self.accept_over(&self.desk.dialled_by('1'))
    }

    fn accept_over(&self, link: &dyn Dial) -> Result<Transfer, Error> {
        Files::new(&self.laptop.env, link, None).accept(&self.id, &mut |_| {})
    }

    pub fn path(&self, home: &Home, folder: &str, ending: &str) -> PathBuf {
        home.env.data_dir().join(format!("files/{folder}/{}{ending}", self.id))
    }

    fn is_whole(&self, accepted: Result<Transfer, Error>) -> bool {
        fs::read(accepted.unwrap().path.unwrap()).unwrap() == self.bytes
    }
}

pub fn states(home: &Home) -> Vec<TransferState> {
    Files::new(&home.env, &Saying(Vec::new()), None).list().unwrap().iter().map(|each| each.state).collect()
}

impl Dial for Brittle<'_> {
    fn dial(&self, host_id: &str, service: &str) -> Result<ipc::Stream, baton_live::Error> {
        let (far, (near, mut middle)) = (self.0.dial(host_id, service)?, ipc::Stream::pair().unwrap());
        let (most, carried) = (self.1, Arc::clone(&self.2));
        std::thread::spawn(move || {
            let (mut request, mut answer) = ([0; 4096], Vec::new());
            let length = middle.read(&mut request)?;
            (&far).write_all(&request[..length])?;
            far.take(most).read_to_end(&mut answer)?;
            carried.fetch_add(answer.len() as u64, Ordering::SeqCst);
            middle.write_all(&answer)
        });
        Ok(near)
    }
}

#[test]
fn nothing_is_sent_twice_over_a_link_that_keeps_breaking() {
    let offered = Offered::new(SIZE);
    let link = Brittle(offered.desk.dialled_by('1'), 1_000_000, Arc::default());
    assert!(offered.is_whole(offered.accept_over(&link)));
    assert!(link.2.load(Ordering::SeqCst) < SIZE as u64 + 100);
    assert_eq!(states(&offered.desk), [TransferState::Verified]);
}

#[test]
fn a_later_process_goes_on_from_what_is_on_disk_unless_that_is_wrong() {
    for is_damaged in [false, true] {
        let offered = Offered::new(SIZE);
        let mut part = offered.bytes[..SIZE / 2].to_vec();
        part[9] ^= u8::from(is_damaged);
        fs::write(offered.path(&offered.laptop, "in", ".data"), part).unwrap();
        assert_eq!(code(offered.accept_over(&Saying(Vec::new()))), RemoteCode::PeerUnavailable);

        let link = Brittle(offered.desk.dialled_by('1'), u64::MAX, Arc::default());
        assert!(offered.is_whole(offered.accept_over(&link)));
        assert_eq!(link.2.load(Ordering::SeqCst) as usize / (SIZE / 2), if is_damaged { 3 } else { 1 });
    }
}

#[test]
fn files_that_a_person_left_among_the_transfers_are_neither_read_nor_deleted() {
    let offered = Offered::new(1000);
    let left = ["report.json", "sensor.data", "draft.tmp"]
        .map(|name| offered.path(&offered.laptop, "in", "").with_file_name(name));
    left.iter().for_each(|path| fs::write(path, "mine").unwrap());
    assert!(offered.is_whole(offered.accept()));
    assert_eq!(left.map(|path| fs::read_to_string(path).unwrap()), ["mine"; 3]);
}

#[test]
fn other_bytes_than_were_offered_are_never_kept() {
    let offered = Offered::new(1000);
    fs::write(offered.path(&offered.desk, "out", ".data"), [0; 1000]).unwrap();
    assert_eq!(code(offered.accept()), RemoteCode::HashMismatch);
    assert_eq!(
        (states(&offered.laptop), states(&offered.desk)),
        (vec![TransferState::Failed], vec![TransferState::Cancelled])
    );
    assert!(["", ".data"].iter().all(|ending| !offered.path(&offered.laptop, "in", ending).exists()));

    let offered = Offered::new(1000);
    let too_much = Saying([b"{\"Ok\":null}\n", &offered.bytes[..], &[1; 5000]].concat());
    assert!(offered.is_whole(offered.accept_over(&too_much)));
}

#[test]
fn an_empty_file_passes_and_two_accepts_at_once_give_one_file() {
    for size in [0, SIZE] {
        let offered = Offered::new(size);
        let [first, second] = std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| offered.accept())).map(|thread| thread.join().unwrap())
        });
        assert_eq!(first.as_ref().unwrap().path, second.unwrap().path);
        assert!(offered.is_whole(first));
    }
}

#[test]
fn a_cancellation_holds_although_the_other_end_was_not_told() {
    let offered = Offered::new(1000);
    let unheard = Files::new(&offered.desk.env, &Saying(Vec::new()), None).cancel(&offered.id);
    assert_eq!(code(unheard), RemoteCode::PeerUnavailable);
    assert!(!offered.path(&offered.desk, "out", ".data").exists());
    assert_eq!(code(offered.accept()), RemoteCode::TransferCancelled);
    assert_eq!(states(&offered.laptop), [TransferState::Cancelled]);
}
