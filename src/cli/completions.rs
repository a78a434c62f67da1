//! `matchline completions`

use clap_complete::Shell;

/// Print a script that completes commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(matchline completions bash)")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), "matchline", &mut script);
    super::print(String::from_utf8(script)?)
}
