//! The Go example's MCP server, behind the official TypeScript client.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::command::{isolated, run};
use crate::rig::{state, text};
use crate::support::root;

fn server() -> &'static PathBuf {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let program = PathBuf::from(state("mcpserver"));
        let mut go = Command::new("go");
        go.current_dir(root().join("bindings/go/example"));
        run(go.args(["build", "-o", text(&program), "."]), "").ok();
        program
    })
}

pub struct McpClient {
    /// Node, whose only child is the server.
    pub child: Child,
    answers: BufReader<ChildStdout>,
    /// The answer to `tools/list`.
    pub tools: Vec<Value>,
}

impl McpClient {
    pub fn start(kubeconfig: &str, flags: &[&str]) -> Self {
        let mut child = isolated("node")
            .args([
                "bindings/js/scripts/mcp-client.js",
                text(server()),
                "-kubeconfig",
                kubeconfig,
            ])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self {
            child,
            answers,
            tools: Vec::new(),
        };
        client.tools = client.next()["tools"].as_array().unwrap().clone();
        client
    }

    fn next(&mut self) -> Value {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line)
            .expect("the client has failed; has `npm ci` run in bindings/js?")
    }

    /// The result, which the client has held to its schema, or else the JSON in a refusal's text.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, Value> {
        let input = self.child.stdin.as_mut().unwrap();
        writeln!(input, "{}", json!({"name": tool, "arguments": arguments})).unwrap();
        let answer = self.next();
        let text = answer["content"][0]["text"].as_str().unwrap();
        let shown: Value = serde_json::from_str(text).expect(text);
        if answer["isError"] == true {
            assert!(answer["structuredContent"].is_null());
            return Err(shown);
        }
        assert_eq!(answer["structuredContent"], shown);
        Ok(shown)
    }

    /// The same, whichever it is.
    pub fn answer(&mut self, tool: &str, arguments: &Value) -> Value {
        self.call(tool, arguments).unwrap_or_else(|refusal| refusal)
    }
}

impl Drop for McpClient {
    /// The client ends with its input, and ends the server.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
