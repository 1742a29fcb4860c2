//! A stand-in API server on loopback, for faults that the real one will not produce on demand and for
//! clusters larger than it can hold here.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

use super::objects::{collection, merged, namespace_of, path_of, within};
use super::program::Folder;

/// An API server lists every resource under these, even one that has no objects.
const BUILT_IN_APIS: [&str; 5] = [
    "/api/v1/",
    "/apis/apps/v1/",
    "/apis/batch/v1/",
    "/apis/resource.k8s.io/v1/",
    "/apis/storage.k8s.io/v1/",
];

/// A request that the mock received.
#[derive(Clone, Debug)]
pub struct Call {
    pub path: String,
    pub query: HashMap<String, String>,
    pub authorization: String,
    pub at: Instant,
}

pub enum Reply {
    /// A success with this body.
    Json(String),
    /// A failure with this code, and perhaps with Retry-After in seconds.
    Status(u16, Option<u32>),
    /// A failure with this code, as a proxy words it.
    ErrorPage(u16),
    /// A watch that sends these and then stays silent.
    Events(Vec<Value>),
}

impl Call {
    pub fn is_watch(&self) -> bool {
        self.query.contains_key("watch")
    }

    fn number(&self, parameter: &str) -> Option<usize> {
        self.query
            .get(parameter)
            .map(|value| value.parse().unwrap())
    }

    fn lists_a_built_in_resource(&self) -> bool {
        self.query.contains_key("limit")
            && BUILT_IN_APIS.iter().any(|api| self.path.starts_with(api))
    }

    /// One page of a collection, whose items are made on demand.
    pub fn page(&self, total: usize, item: impl Fn(usize) -> String) -> Reply {
        let start = self.number("continue").unwrap_or(0);
        let end = total.min(start + self.number("limit").unwrap_or(total));
        let next = if end < total {
            end.to_string()
        } else {
            String::new()
        };
        let metadata = json!({"resourceVersion": "7", "continue": next});
        let items = Vec::from_iter((start..end).map(item)).join(",");
        Reply::Json(format!(
            r#"{{"kind":"List","metadata":{metadata},"items":[{items}]}}"#
        ))
    }

    /// What a quiet cluster that holds these objects answers.
    pub fn answer_from(&self, objects: &[Value]) -> Reply {
        if let Some(object) = objects.iter().find(|object| path_of(object) == self.path) {
            return Reply::Json(as_stored(object));
        }
        if let Some(version) = self.version_of_group(objects) {
            return Reply::Json(json!({"preferredVersion": {"version": version}}).to_string());
        }
        if self.is_watch() {
            return Reply::Events(Vec::new());
        }
        let listed: Vec<_> = objects
            .iter()
            .filter(|object| collection(object, "") == self.path)
            .collect();
        if listed.is_empty() && !self.lists_a_built_in_resource() {
            return Reply::Status(404, None);
        }
        self.page(listed.len(), |index| as_stored(listed[index]))
    }

    /// If the call discovers an API group, the version of the first object in that group.
    fn version_of_group<'a>(&self, objects: &'a [Value]) -> Option<&'a str> {
        let wanted = self.path.strip_prefix("/apis/")?;
        objects
            .iter()
            .filter_map(|object| object["apiVersion"].as_str()?.split_once('/'))
            .find(|(group, _)| *group == wanted)
            .map(|(_, version)| version)
    }
}

/// The object as an item of a list has it: with a namespace, and without a kind or an apiVersion.
fn as_stored(object: &Value) -> String {
    let bare = merged(object.clone(), json!({"kind": null, "apiVersion": null}));
    within(namespace_of(object), bare).to_string()
}

pub struct MockApi {
    pub address: String,
    /// The path of a kubeconfig that leads to it.
    pub kubeconfig: String,
    calls: Arc<Mutex<Vec<Call>>>,
    stopped: Arc<AtomicBool>,
    _folder: Folder,
}

impl MockApi {
    /// A quiet cluster with these objects.
    pub fn holding(objects: Vec<Value>) -> Self {
        Self::start(move |call, _| call.answer_from(&objects))
    }

    /// `answer` also gets how many calls to the same path came before. Watches are counted apart from
    /// other calls.
    pub fn start(answer: impl Fn(&Call, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let folder = Folder::new();
        let config = kubeconfig(json!({"server": format!("http://{address}")}), json!({}));
        let mock = Self {
            address,
            kubeconfig: folder.write("kubeconfig", config.to_string()),
            calls: Arc::default(),
            stopped: Arc::default(),
            _folder: folder,
        };
        let calls = mock.calls.clone();
        let stopped = mock.stopped.clone();
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if stopped.load(Ordering::Relaxed) {
                    break;
                }
                let calls = calls.clone();
                let answer = answer.clone();
                std::thread::spawn(move || serve(&stream, &calls, &*answer));
            }
        });
        mock
    }

    /// The calls so far whose path ends with this.
    pub fn calls_to(&self, path: &str) -> Vec<Call> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|call| call.path.ends_with(path))
            .cloned()
            .collect()
    }
}

impl Drop for MockApi {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        // A connection wakes the thread that accepts, so that it sees the flag.
        let _ = TcpStream::connect(&self.address);
    }
}

/// A kubeconfig with one context, of this cluster and this user.
pub fn kubeconfig(cluster: Value, user: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "local",
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "local", "user": user}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
    })
}

/// Answers the one request of a connection.
fn serve(stream: &TcpStream, calls: &Mutex<Vec<Call>>, answer: &dyn Fn(&Call, usize) -> Reply) {
    let Some(call) = read_call(stream) else {
        return;
    };
    let earlier = record(calls, &call);
    // The client may have gone, as a server does at the end of its test.
    let _ = write_reply(stream, answer(&call, earlier));
}

fn read_call(stream: &TcpStream) -> Option<Call> {
    let head: Vec<String> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let target = head.first()?.split(' ').nth(1)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let query = query
        .split('&')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.to_owned(), value.to_owned()));
    let authorization = head
        .iter()
        .find_map(|line| line.strip_prefix("authorization: "));
    Some(Call {
        path: path.to_owned(),
        query: query.collect(),
        authorization: authorization.unwrap_or_default().to_owned(),
        at: Instant::now(),
    })
}

/// Adds the call to the list, and returns how many like it were there already.
fn record(calls: &Mutex<Vec<Call>>, call: &Call) -> usize {
    let mut calls = calls.lock().unwrap();
    let earlier = calls
        .iter()
        .filter(|other| other.path == call.path && other.is_watch() == call.is_watch())
        .count();
    calls.push(call.clone());
    earlier
}

fn write_reply(mut stream: &TcpStream, reply: Reply) -> std::io::Result<()> {
    match reply {
        Reply::Json(body) => stream.write_all(response(200, "", &body).as_bytes()),
        Reply::Status(code, retry_after) => {
            let headers = match retry_after {
                Some(seconds) => format!("Retry-After: {seconds}\r\n"),
                None => String::new(),
            };
            let message = format!("answered {code} on purpose");
            let body = json!({"kind": "Status", "code": code, "message": message}).to_string();
            stream.write_all(response(code, &headers, &body).as_bytes())
        }
        Reply::ErrorPage(code) => stream.write_all(response(code, "", "<h1>Error</h1>").as_bytes()),
        Reply::Events(events) => {
            let lines: String = events.iter().map(|event| format!("{event}\n")).collect();
            let start = format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{lines}");
            stream.write_all(start.as_bytes())?;
            // The watch stays open until the client closes it.
            stream.read_to_end(&mut Vec::new())?;
            Ok(())
        }
    }
}

fn response(code: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {code} -\r\nConnection: close\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
    )
}
