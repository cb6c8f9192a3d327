//! The baseline: one file to another through TLS 1.3 over TCP, a thread at each end.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::Result;

const BUFFER: usize = 256 << 10;
const NAME: &str = "bench.invalid";

/// The time until the copy is on the disk, where an accepted file is too. It takes no hash.
pub fn copy(from: &Path, to: &Path) -> Result<Duration> {
    #[allow(deprecated, reason = "it is the cryptography that the link uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let made = rcgen::generate_simple_self_signed([NAME.to_owned()])?;
    let (certificate, key) =
        (made.cert.der().clone(), PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()));
    let mut roots = RootCertStore::empty();
    roots.add(certificate.clone())?;
    let server =
        ServerConfig::builder_with_provider(Arc::clone(&provider)).with_safe_default_protocol_versions()?;
    let server = server.with_no_client_auth().with_single_cert(vec![certificate], key.into())?;
    let client = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let client = client.with_root_certificates(roots).with_no_client_auth();
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (address, source, began) = (listener.local_addr()?, File::open(from)?, Instant::now());

    let sender = std::thread::spawn(move || -> Result<u64> {
        let mut stream = StreamOwned::new(ServerConnection::new(server.into())?, listener.accept()?.0);
        let sent = io::copy(&mut BufReader::with_capacity(BUFFER, source), &mut stream)?;
        stream.conn.send_close_notify();
        stream.flush()?;
        Ok(sent)
    });
    let connection = ClientConnection::new(client.into(), NAME.try_into()?)?;
    let mut stream = StreamOwned::new(connection, TcpStream::connect(address)?);
    let mut copy = BufWriter::with_capacity(BUFFER, File::create(to)?);
    let received = io::copy(&mut stream, &mut copy)?;
    copy.into_inner()?.sync_all()?;
    let time = began.elapsed();
    if sender.join().map_err(|_| "the sender panicked")?? == received {
        Ok(time)
    } else {
        Err("bytes were lost".into())
    }
}
