//! A loopback HTTP server that stands before a real one, to inject faults.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Message {
    /// The first line and the headers.
    pub head: String,
    pub body: Vec<u8>,
}

impl Message {
    pub fn answer(status: &str, headers: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self {
            head: format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n{headers}",
                body.len()
            ),
            body,
        }
    }

    pub fn line(&self) -> &str {
        self.head.lines().next().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    fn read_head(stream: &mut impl BufRead) -> Self {
        let lines = stream
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty());
        Self {
            head: lines.map(|line| line + "\r\n").collect(),
            body: Vec::new(),
        }
    }

    fn write(&self, stream: &mut impl Write) {
        let _ = stream.write_all(&[self.head.as_bytes(), b"\r\n", &self.body].concat());
    }

    /// Sends this request on, and returns the answer.
    pub fn forward(&self, address: &str) -> Self {
        let mut stream = TcpStream::connect(address).unwrap();
        Self {
            head: format!("{}Connection: close\r\n", self.head),
            body: self.body.clone(),
        }
        .write(&mut stream);
        let mut stream = BufReader::new(stream);
        let mut answer = Self::read_head(&mut stream);
        stream.read_to_end(&mut answer.body).unwrap();
        answer
    }
}

pub struct Proxy {
    pub address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    /// `handle` answers each request; with `None` the connection stays silent until the client
    /// gives up.
    pub fn start(handle: impl Fn(&Message) -> Option<Message> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            address: listener.local_addr().unwrap().to_string(),
            requests: Arc::default(),
        };
        let (handle, requests) = (Arc::new(handle), proxy.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let (handle, requests) = (handle.clone(), requests.clone());
                std::thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    let mut request = Message::read_head(&mut stream);
                    request.body = vec![
                        0;
                        request
                            .header("content-length")
                            .map_or(0, |length| length.parse().unwrap())
                    ];
                    stream.read_exact(&mut request.body).unwrap();
                    requests.lock().unwrap().push(request.line().to_owned());
                    match handle(&request) {
                        Some(answer) => answer.write(stream.get_mut()),
                        None => _ = stream.read_to_end(&mut Vec::new()),
                    }
                });
            }
        });
        proxy
    }

    /// A kubeconfig that takes it for an API server.
    pub fn kubeconfig(&self) -> serde_json::Value {
        serde_json::json!({
            "clusters": [{"name": "a", "cluster": {"server": format!("http://{}", self.address)}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "users": [{"name": "a", "user": {}}],
            "current-context": "a",
        })
    }

    /// How many requests so far had this in their first line.
    pub fn count(&self, part: &str) -> usize {
        self.requests
            .lock()
            .unwrap()
            .iter()
            .filter(|line| line.contains(part))
            .count()
    }
}
