//! What a run of the binary gave.

use serde_json::Value;

/// A finished process.
#[derive(Debug)]
pub struct Output {
    /// -1 when a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Checks the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    /// Checks that it exited with 2 and a message that holds `cause`.
    #[track_caller]
    pub fn fails_with(self, cause: &str) -> Self {
        assert!(self.stderr.contains(cause), "no {cause:?} in {self:#?}");
        self.exits(2)
    }

    pub fn lines(&self) -> Vec<&str> {
        self.stdout.lines().collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in {self:#?}"));
        self.stdout.lines().map(parse).collect()
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// The JSON of a `find` or a `next`. It indexes as JSON does: `answer["tier"]`, `answer["results"][0]["line"]`.
#[derive(Debug, PartialEq)]
pub struct Answer(pub Value);

impl Answer {
    /// The results' paths, best first.
    pub fn paths(&self) -> Vec<&str> {
        let results = self.0["results"].as_array().expect("an answer has results");
        results.iter().map(|result| result["path"].as_str().expect("a result has a path")).collect()
    }

    pub fn confidence(&self) -> f64 {
        self.0["confidence"].as_f64().expect("an answer has a confidence")
    }

    /// The best result's path.
    #[track_caller]
    pub fn first(&self) -> &str {
        self.paths().first().unwrap_or_else(|| panic!("no result in {}", self.0))
    }
}

impl std::ops::Deref for Answer {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}
