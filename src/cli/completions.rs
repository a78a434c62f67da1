//! `matchline completions`

use clap_complete::Shell;

use crate::games::BUILT_IN;

/// Print a script that completes commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(matchline completions bash)")]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, command: clap::Command) -> anyhow::Result<()> {
    let mut script = Vec::new();
    let mut command = with_games(command);
    clap_complete::generate(args.shell, &mut command, "matchline", &mut script);
    super::output::print(String::from_utf8(script)?)
}

/// The parser of a game's name has its own error message, and so cannot list the names for clap.
fn with_games(command: clap::Command) -> clap::Command {
    let offer = |arg: clap::Arg| {
        if arg.get_id() == "game" {
            arg.value_parser(BUILT_IN.iter().map(|game| game.name).collect::<Vec<_>>())
        } else {
            arg
        }
    };
    command.mut_args(offer).mut_subcommands(with_games)
}
