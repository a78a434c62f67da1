//! Control lines as a person reads them after `plain`.

use matchline_protocol::Control;

/// Tells a person who reads the protocol's lines that there is another way.
pub const INVITATION: &str = "To read just the game, without the lines for bots, type: plain";

/// `None` for a line that says nothing new to a person.
pub fn sentence(line: &Control, is_in_room: bool) -> Option<String> {
    let field = |key| line.field(key).unwrap_or_default();
    let text = field("text");
    let players = || field("players").replace(',', ", ");
    Some(match line.word() {
        "error" => format!("Refused: {text}"),
        "ok" if let Some(token) = line.field("token") => format!("Your token is {token}; {text}"),
        "ok" if text.is_empty() => "OK.".into(),
        "said" => format!("[{}] {}: {text}", field("in"), field("from")),
        "queued" if !is_in_room || field("waiting") == field("seats") => return None,
        "queued" => format!(
            "{} of {} seats are taken.",
            field("waiting"),
            field("seats")
        ),
        "unqueued" if text.is_empty() => format!("The wait is over ({}).", field("reason")),
        "start" => format!(
            "Match {} of {} begins, with {}.",
            field("match"),
            field("game"),
            players()
        ),
        "end" => {
            let result = match field("result") {
                "win" => "You win",
                "loss" => "You lose",
                "draw" => "It is a draw",
                _ => "The match is aborted",
            };
            format!("{result}: {text}")
        }
        "challenged" if let Some(preset) = line.field("preset") => {
            format!("{text} ({} has chosen its secret {preset})", field("from"))
        }
        "room" => format!("{}, with {}: {text}", field("game"), players()),
        "rating" => format!(
            "{:>3}. {text}  {} ± {}  won {}, drew {}, lost {}",
            field("rank"),
            field("rating"),
            field("uncertainty"),
            field("wins"),
            field("draws"),
            field("losses")
        ),
        "bye" => "Goodbye.".into(),
        _ => line.field("text")?.into(),
    })
}
