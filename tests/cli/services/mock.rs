//! A server on the loopback interface that stands in for a model's API.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub struct Received {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

impl Received {
    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }
}

pub struct Reply {
    status: u16,
    body: String,
}

pub fn reply(status: u16, body: &(impl ToString + ?Sized)) -> Reply {
    Reply {
        status,
        body: body.to_string(),
    }
}

pub struct Mock {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    /// `answer` gets each request with its number, from 1.
    pub fn new(answer: impl Fn(&Received, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let log = Arc::clone(&mock.received);
        std::thread::spawn(move || {
            for (stream, number) in listener.incoming().zip(1..) {
                let mut stream = BufReader::new(stream.unwrap());
                let request = read(&mut stream);
                let Reply { status, body } = answer(&request, number);
                log.lock().unwrap().push(request);
                let response = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}");
                stream.get_mut().write_all(response.as_bytes()).unwrap();
            }
        });
        mock
    }

    pub fn always(status: u16, body: &(impl ToString + ?Sized)) -> Self {
        let body = body.to_string();
        Self::new(move |_, _| reply(status, &body))
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn calls(&self) -> usize {
        self.received().len()
    }
}

pub fn read(stream: &mut BufReader<TcpStream>) -> Received {
    let head: Vec<String> = stream
        .by_ref()
        .lines()
        .map(|line| line.unwrap().to_lowercase())
        .take_while(|line| !line.is_empty())
        .collect();
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap()];
    stream.read_exact(&mut body).unwrap();
    Received {
        head: head.join("\n"),
        body: serde_json::from_slice(&body).unwrap(),
    }
}
