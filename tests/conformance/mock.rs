//! A scripted model on loopback that speaks the Responses API.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

pub struct Mock {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Mock {
    /// `script` gives the model's next tool call, or `None` to end its turn.
    pub fn start(script: impl Fn(&Request) -> Option<Value> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { port: listener.local_addr().unwrap().port(), requests: Arc::default(), is_stopped: Arc::default() };
        let (script, requests, is_stopped) = (Arc::new(script), mock.requests.clone(), mock.is_stopped.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::Relaxed)) {
                let (script, requests) = (script.clone(), requests.clone());
                thread::spawn(move || {
                    serve(stream, |request| {
                        requests.lock().unwrap().push(request.clone());
                        script(request)
                    })
                });
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn serve(mut stream: TcpStream, answer: impl FnOnce(&Request) -> Option<Value>) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if !head.first().is_some_and(|line| line.starts_with("POST /v1/responses")) {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    }
    let last_word =
        || json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "done" }] });
    let events = [
        json!({ "type": "response.created", "response": { "id": "response" } }),
        json!({ "type": "response.output_item.done", "item": answer(&Request(serde_json::from_slice(&body)?)).unwrap_or_else(last_word) }),
        json!({ "type": "response.completed", "response": { "id": "response" } }),
    ];
    write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")?;
    events.iter().try_for_each(|event| write!(stream, "data: {event}\n\n"))
}

/// What the host sends to the model: one agent's whole conversation so far, and its tools.
#[derive(Clone)]
pub struct Request(Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl Request {
    pub fn mentions(&self, text: &str) -> bool {
        self.0["input"].to_string().contains(text)
    }

    /// What each tool call so far has returned.
    pub fn results(&self) -> Vec<String> {
        let is_result = |item: &&Value| item["type"].as_str().is_some_and(|kind| kind.ends_with("call_output"));
        items(&self.0["input"]).iter().filter(is_result).map(|item| item["output"].to_string()).collect()
    }

    /// A tool on offer, after the name of its namespace.
    pub fn tool(&self, name: &str) -> Option<(&Value, &Value)> {
        let offered = items(&self.0["input"]).iter().chain([&self.0]).flat_map(|holder| items(&holder["tools"]));
        let mut all = offered.flat_map(|outer| {
            items(&outer["tools"]).iter().map(move |tool| (&outer["name"], tool)).chain([(&Value::Null, outer)])
        });
        all.find(|(_, tool)| tool["name"] == name)
    }

    /// A call in the form that this model has for the tool. Some models reach most tools only from a script.
    pub fn call(&self, name: &str, arguments: Value) -> Value {
        let (namespace, name, arguments) = match (self.tool(name), self.tool("exec")) {
            (Some((namespace, _)), _) => (namespace.clone(), name, arguments),
            (None, Some((namespace, _))) => {
                (namespace.clone(), "exec", json!(format!("text(JSON.stringify(await tools.{name}({arguments})))")))
            }
            // The tool waits behind a tool search, but can be called all the same.
            (None, None) => (json!("multi_agent_v1"), name, arguments),
        };
        let id = format!("call-{}", self.results().len());
        let mut call = match arguments {
            Value::String(input) => json!({ "type": "custom_tool_call", "name": name, "call_id": id, "input": input }),
            _ => json!({ "type": "function_call", "name": name, "call_id": id, "arguments": arguments.to_string() }),
        };
        if !namespace.is_null() {
            call["namespace"] = namespace;
        }
        call
    }

    pub fn spawn(&self, role: &str, task: &str) -> Value {
        let mut arguments = json!({ "agent_type": role, "message": task });
        if self.tool("spawn_agent").is_some_and(|(_, tool)| !tool["parameters"]["properties"]["task_name"].is_null()) {
            arguments["task_name"] = json!(format!("task_{}", self.results().len()));
            arguments["fork_turns"] = json!("none");
        }
        self.call("spawn_agent", arguments)
    }
}
