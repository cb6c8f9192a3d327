//! Connections between processes on this machine: Unix sockets, or named pipes on Windows.

#[cfg(feature = "tokio")]
pub use crate::system::async_stream::{AsyncReader, AsyncStream, AsyncWriter};
pub use crate::system::socket::{Listener, MAX_PATH_BYTES, Stream};

/// Whether [`Stream::connect`] can reach a socket of another program's.
pub const HAS_UNIX_SOCKETS: bool = cfg!(unix);

#[cfg(test)]
mod tests {
    use std::io::{self, ErrorKind, Read, Write};
    use std::net::Shutdown;
    use std::time::Duration;

    use super::*;

    #[test]
    fn each_client_gets_its_own_answer_after_it_has_ended_its_request() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("s");
        let listener = Listener::bind(&path).unwrap();
        assert!(crate::fs::is_private(&path).unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                stream.check_peer().unwrap();
                let request = io::read_to_string(&stream).unwrap();
                stream.write_all(request.to_uppercase().as_bytes()).unwrap();
            }
        });
        std::thread::scope(|scope| {
            for request in ["a".to_owned(), "b".repeat(3 << 20), String::new(), "c".into()] {
                let path = &path;
                scope.spawn(move || {
                    let mut stream = Stream::connect_to_own(path).unwrap();
                    stream.write_all(request.as_bytes()).unwrap();
                    stream.shutdown(Shutdown::Write).unwrap();
                    assert!(io::read_to_string(stream).unwrap() == request.to_uppercase());
                });
            }
        });
    }

    #[test]
    fn a_read_that_timed_out_loses_nothing() {
        let (mut near, mut far) = Stream::pair().unwrap();
        near.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        let mut byte = [0];
        assert_eq!(near.read(&mut byte).unwrap_err().kind(), ErrorKind::WouldBlock);
        far.write_all(b"xy").unwrap();
        drop(far);
        near.read_exact(&mut byte).unwrap();
        assert_eq!((&byte, io::read_to_string(&near).unwrap().as_str()), (b"x", "y"));
        assert_eq!(near.write_all(b"z").unwrap_err().kind(), ErrorKind::BrokenPipe);
    }

    #[test]
    fn shutting_a_stream_down_ends_a_read_on_another_thread() {
        let (near, far) = Stream::pair().unwrap();
        let same = near.try_clone().unwrap();
        let reader = std::thread::spawn(move || io::read_to_string(same).unwrap());
        near.shutdown(Shutdown::Both).unwrap();
        assert_eq!(
            (reader.join().unwrap(), io::read_to_string(far).unwrap()),
            (String::new(), String::new())
        );
    }
}
