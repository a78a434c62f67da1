//! Bots whose runtimes and libraries ask much of their machine.

use std::path::PathBuf;

use matchline_protocol_tests::{Server, assert_plays, run};

/// Plays with the function `choose` that comes before it.
const PYTHON_LOOP: &str = "
if __name__ == '__main__':
    for _ in range(3): input()
    while input() and input():
        cell = choose(''.join(input() for _ in range(6)))
        print(cell % 6, cell // 6, 3, 1, flush=True)
";

const NUMPY_AND_A_POOL: &str = "
import functools, multiprocessing, numpy
def is_empty(cell): return cell == '-'
pool = functools.cache(multiprocessing.Pool)
def choose(cells): return int(numpy.argmax(numpy.eye(36) @ pool().map(is_empty, cells)))
";

const PYTORCH: &str = "
import torch, torch._dynamo
layer = torch.nn.Linear(36, 36)
torch.optim.Adam(layer.parameters())
def choose(cells):
    empty = torch.tensor([float(cell == '-') for cell in cells])
    return int((layer(empty).sigmoid() * empty).argmax())
";

/// Keeps 160 MiB alive, and replaces a fifth of it for each move.
const NODE: &str = "
const block = () => Array.from({ length: 1 << 17 }, Math.random);
const alive = Array.from({ length: 160 }, block);
const lines = [];
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  if (lines.push(line) < 11) return;
  for (let i = 0; i < 32; i++) alive[Math.floor(Math.random() * 160)] = block();
  const cell = lines.splice(3).slice(2).join('').indexOf('-');
  console.log(cell % 6, Math.floor(cell / 6), 3, 1);
});
";

const RUST: &str = r#"
fn main() {
    let mut lines = std::io::stdin().lines().map_while(Result::ok).skip(3);
    while let Some(cell) = lines.by_ref().take(8).skip(2).collect::<String>().find('-') {
        println!("{} {} 3 1", cell % 6, cell / 6);
    }
}
"#;

fn start(expose: &[PathBuf]) -> Server {
    Server::with_config(&format!(
        "hosting = {{ slots = 1, ladder = false, expose = {expose:?} }}\n\
         games.pentago.startup = 30000"
    ))
}

/// The folder in this variable, in which a toolchain is installed that Debian lacks.
fn installed_in(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect(variable).into()
}

#[test]
#[ignore = "needs bubblewrap and numpy; .ci/run runs it"]
fn python_with_numpy_and_multiprocessing() {
    let bot = format!("{NUMPY_AND_A_POOL}{PYTHON_LOOP}");
    assert_plays(
        &start(&[]),
        &[("bot.py", &bot)],
        "-- /usr/bin/python3 bot.py",
    );
}

#[test]
#[ignore = "needs bubblewrap and clang; .ci/run runs it"]
fn cpp_with_either_openmp() {
    let server = start(&[]);
    for compiler in ["g++", "clang++"] {
        assert_plays(
            &server,
            &[("bot.cpp", include_str!("bots/threads.cpp"))],
            &format!("--build '{compiler} -O2 -fopenmp -o bot bot.cpp' -- ./bot"),
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and node; .ci/run runs it"]
fn node_with_a_large_heap() {
    assert_plays(&start(&[]), &[("bot.js", NODE)], "-- node bot.js");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn rust_with_cargo() {
    // The toolchain may lie in a home folder, which bots cannot enter.
    let copy = tempfile::tempdir().unwrap();
    let sysroot = run("rustc --print sysroot").success();
    let (from, to) = (sysroot.trim(), copy.path().display());
    run(&format!(
        "sh -c 'cp -R {from}/bin {from}/lib {to} && chmod -R a+rX {to}'"
    ))
    .success();
    let manifest = "package = { name = 'bot', version = '1.0.0', edition = '2021' }";
    assert_plays(
        &start(&[copy.path().into()]),
        &[("Cargo.toml", manifest), ("src/main.rs", RUST)],
        "--build 'cargo build --release' -- target/release/bot",
    );
}

#[test]
#[ignore = "needs PyTorch, in the folder TORCH_PREFIX; .ci/run runs it"]
fn from_conda_pytorch() {
    let server = start(&[installed_in("TORCH_PREFIX")]);
    let bot = format!("{PYTORCH}{PYTHON_LOOP}");
    assert_plays(&server, &[("bot.py", &bot)], "-- python3 bot.py");
}

#[test]
#[ignore = "needs .NET, in the folder DOTNET_PREFIX; .ci/run runs it"]
fn from_conda_csharp() {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <OutputType>Exe</OutputType>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        </PropertyGroup></Project>"#;
    let prefix = installed_in("DOTNET_PREFIX");
    assert_plays(
        &start(&[prefix.join("lib/dotnet"), prefix]),
        &[
            ("Bot.csproj", project),
            ("Bot.cs", include_str!("bots/Bot.cs")),
        ],
        "--build 'dotnet build -c Release -o out' -- dotnet out/Bot.dll",
    );
}
