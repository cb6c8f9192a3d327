//! A web server on loopback that speaks HTTP and HTTPS on one port.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

const TLS_HANDSHAKE: u8 = 0x16;

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string().into_bytes() }
    }

    pub fn with(mut self, header: &str) -> Self {
        self.headers.push(header.to_owned());
        self
    }
}

type Handler = dyn Fn(&Request) -> Response + Send + Sync;

/// Returns its certificate, in PEM.
#[allow(deprecated, reason = "ring is the provider that baton has")]
pub fn serve(listener: TcpListener, handler: Arc<Handler>) -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key).unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (config, handler) = (config.clone(), handler.clone());
            std::thread::spawn(move || connection(stream, config, &*handler));
        }
    });
    made.cert.pem()
}

fn connection(stream: TcpStream, config: Arc<ServerConfig>, handler: &Handler) -> io::Result<()> {
    let mut first = [0];
    stream.set_nodelay(true)?;
    stream.peek(&mut first)?;
    match first {
        [TLS_HANDSHAKE] => answer(StreamOwned::new(ServerConnection::new(config).unwrap(), stream), handler),
        _ => answer(stream, handler),
    }
}

/// Until the client leaves.
fn answer(stream: impl Read + Write, handler: &Handler) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let Response { status, headers, body } = handler(&request(&mut stream)?);
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream.get_mut().write_all(&[head.as_bytes(), &body].concat())?;
        stream.get_mut().flush()?;
    }
}

fn request(stream: &mut impl BufRead) -> io::Result<Request> {
    let first = line(stream)?;
    let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else { panic!("{first}") };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (mut headers, mut body) = (HashMap::new(), Vec::new());
    while let Some((name, value)) = line(stream)?.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    if let Some(length) = headers.get("content-length") {
        stream.by_ref().take(length.parse().unwrap()).read_to_end(&mut body)?;
    }
    let mut is_chunked = headers.contains_key("transfer-encoding");
    while is_chunked {
        let length = u64::from_str_radix(&line(stream)?, 16).unwrap();
        is_chunked = stream.by_ref().take(length).read_to_end(&mut body)? > 0;
        line(stream)?;
    }
    Ok(Request { method: method.into(), path: path.into(), query: query.into(), headers, body })
}

fn line(stream: &mut impl BufRead) -> io::Result<String> {
    stream.lines().next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}
