//! A process under test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use crate::retries::note_freeze;
use crate::{WAIT_LIMIT, eventually, fits};

/// Killed when dropped.
pub struct Running {
    child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

pub struct Lines {
    incoming: Receiver<String>,
    pub seen: String,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self {
            stdout: Lines::new(child.stdout.take().unwrap()),
            stderr: Lines::new(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
        // A process runs on after `kill` has returned, until one of its threads gets a core and
        // takes the signal.
        if name == "STOP" {
            let state = || {
                Command::new("ps")
                    .args(["-o", "stat=", "-p", &self.id().to_string()])
                    .output()
                    .unwrap()
            };
            eventually("the process stopped", || {
                state().stdout.trim_ascii_start().starts_with(b"T")
            });
        }
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    #[track_caller]
    pub fn finish(&mut self) -> Finished {
        while self.stdout.next().is_some() {}
        while self.stderr.next().is_some() {}
        let code = self.child.wait().unwrap().code();
        Finished {
            code,
            stdout: self.stdout.seen.clone(),
            stderr: self.stderr.seen.clone(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
        for lines in [&mut self.stdout, &mut self.stderr] {
            lines.skip_waiting();
            note_freeze(&lines.seen);
        }
    }
}

impl Lines {
    fn new(stream: impl Read + Send + 'static) -> Self {
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            for line in BufReader::new(stream).lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self {
            incoming,
            seen: String::new(),
        }
    }

    #[track_caller]
    fn next(&mut self) -> Option<String> {
        let line = self.incoming.recv_timeout(WAIT_LIMIT);
        assert_ne!(
            line,
            Err(RecvTimeoutError::Timeout),
            "the process went quiet after:\n{}",
            self.seen
        );
        let line = line.ok()?;
        self.seen.extend([&line, "\n"]);
        Some(line)
    }

    /// Passes over the lines that have come already.
    pub fn skip_waiting(&mut self) {
        self.seen
            .extend(self.incoming.try_iter().map(|line| line + "\n"));
    }

    /// Reads up to a line that fits.
    #[track_caller]
    pub fn until(&mut self, pattern: &str) -> String {
        loop {
            let Some(line) = self.next() else {
                panic!("no {pattern:?} in:\n{}", self.seen)
            };
            if fits(pattern, &line) {
                return line;
            }
        }
    }
}

impl Finished {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The stderr of a command that must have failed with `code`.
    #[track_caller]
    pub fn failure(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self.stderr
    }
}
