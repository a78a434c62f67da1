//! A Pentago bot that takes the first empty cell, and misbehaves in the ways named by its
//! arguments.

use std::io::{Write, stderr, stdin, stdout};
use std::time::Duration;

fn main() {
    let behaviours: Vec<String> = std::env::args().skip(1).collect();
    let has = |behaviour: &str| behaviours.iter().any(|given| given == behaviour);
    if has("slow-start") {
        std::thread::sleep(Duration::from_secs(1));
    }
    if has("noisy") {
        stderr()
            .write_all(&b"thinking...\n".repeat(100_000))
            .unwrap();
    }
    let mut rows = String::new();
    let is_row = |line: &String| line.len() == 6 && line.contains(['-', 'o', 'x']);
    for row in stdin().lines().map_while(Result::ok).filter(is_row) {
        rows += &row;
        if rows.len() < 36 {
            continue;
        }
        let cell = std::mem::take(&mut rows).find('-').unwrap();
        let x = cell % 6;
        let y = cell / 6;
        if has("hang") {
            continue;
        } else if has("crash") {
            eprintln!("index out of \x1b[31mrange");
            std::process::exit(3);
        } else if has("endless") {
            while writeln!(stdout(), "and on").is_ok() {}
        } else if has("commands") {
            println!("\u{feff} @resign");
        } else if has("no-newline") {
            print!("{x} {y} 3 1");
        } else if has("debug") {
            println!("considering {x},{y}\n{x} {y} 3 1");
        } else if has("swapped") {
            println!("{y} {x} 3 1");
        } else if has("sloppy") {
            println!("\r\n  {x}\t{y}  3 1  \r");
        } else {
            println!("{x} {y} 3 1");
        }
        stdout().flush().unwrap();
    }
    if has("deaf") {
        loop {
            std::thread::park();
        }
    }
}
