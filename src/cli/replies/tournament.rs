//! The words for a tournament's plan, and for what an order did to it.

use std::time::Duration;

use matchline_protocol::{Name, printable};

use super::headline::describe_headline;
use crate::games::Settings;
use crate::hosting::{Lack, Toolchain};
use crate::report::{list, zoned_time};
use crate::server::organiser::{
    EntryPoint, Forecast, SlotShortage, TournamentDetails, TournamentEffect,
};
use crate::tournament::{
    Extension, ExtensionState, Format, Headline, Phase, Plan, Reinstatement, SetAside,
};

const NEW_DEALS: &str = "It has new deals. The original's are sealed, or were shown before one \
                         of its versions was handed in.";

/// The commands that an entrant runs, with placeholders in capitals.
pub fn entry_commands(plan: &Plan, point: &EntryPoint) -> Vec<String> {
    let entry = if plan.hosted {
        "--submit DIR".into()
    } else {
        format!("--tournament {}", plan.name)
    };
    let game = &plan.game;
    let enter = |server: &str| format!("matchline-adapter {game} {server}{entry} -- COMMAND");
    match point {
        EntryPoint::JoinLink(link) => vec![
            format!("matchline-adapter --join '{link}' --name NAME"),
            enter(""),
        ],
        EntryPoint::OwnLink => vec!["matchline-adapter --join 'LINK'".into(), enter("")],
        EntryPoint::Lobby { port } => vec![enter(&format!("--server HOST:{port} --name NAME "))],
        EntryPoint::Tls { port } => {
            vec![enter(&format!("--server HOST:{port} --tls --name NAME "))]
        }
    }
}

pub fn describe_details(details: &TournamentDetails) -> String {
    let headline = &details.headline;
    let plan = &headline.plan;
    let mut lines = vec![
        describe_headline(headline),
        format!("Settings: {}", details.settings),
    ];
    let rounds = headline.total_rounds;
    if plan.format == Format::Tables {
        lines.push(format!("Matches for each entrant: {rounds}"));
    } else {
        lines.push(format!(
            "Matches for each pairing: {}",
            plan.games_per_pairing()
        ));
    }
    if plan.format.is_swiss() && headline.state != Phase::Open {
        lines.push(format!("Rounds: {rounds}"));
    }
    if !plan.baselines.is_empty() {
        lines.push(format!("Baselines: {}", list(&plan.baselines)));
    }
    if plan.hosted {
        let as_of = details
            .versions_as_of_ms
            .map_or("the start".into(), zoned_time);
        lines.push(if details.keeps_versions {
            format!(
                "Hosted: the original's versions play, and for anyone else those as of {as_of}."
            )
        } else {
            format!("Hosted: the latest ready versions as of {as_of} play.")
        });
    }
    if !details.without_bot.is_empty() {
        let lacks = details.without_bot.iter();
        let lacks = list(lacks.map(|(name, lack)| format!("{name} ({})", describe_lack(*lack))));
        lines.push(format!("No working bot: {lacks}."));
    }
    lines.extend(details.forecast.as_ref().and_then(describe_forecast));
    if details.has_replaced_deals {
        lines.push(NEW_DEALS.into());
    }
    lines.extend(details.slot_shortage.iter().map(describe_shortage));
    lines.extend(describe_uneven(&details.uneven_languages));
    if !headline.awaited_builds.is_empty() {
        if !details.has_slots {
            lines.push("No slot is connected to build in; start a worker.".into());
        }
        for (name, why) in &details.build_setbacks {
            lines.push(format!(
                "The build of {name} was cut short, and is tried again: {}",
                printable(why)
            ));
        }
        lines.push(format!(
            "To go on without a player's bot, run: matchline submission disable {} PLAYER",
            plan.game
        ));
    }
    lines.extend(details.seed.map(|seed| format!("Seed: {seed}")));
    if plan.round_at_a_time {
        lines.push("Each round after the first waits for `tournament next`.".into());
    }
    if let Some(ladder) = &details.ladder_settings {
        lines.extend(describe_differences(&details.settings, ladder));
    }
    let name = &plan.name;
    if details.has_older_rules {
        lines.push(format!(
            "It keeps the game's folder that it began with. To take the present one, run: \
             matchline tournament update-rules {name}"
        ));
    }
    lines.extend(
        details
            .extensions
            .iter()
            .map(|extension| describe_extension(extension, name)),
    );
    if headline.sealed {
        lines.push(
            "Until the last deadline, only staff see more of its matches than the results.".into(),
        );
    }
    for (id, scores) in &details.decisions {
        lines.push(format!(
            "Match {id} was aborted, and you decided it: {}.",
            describe_scores(scores)
        ));
    }
    lines.extend(details.set_aside.iter().map(describe_set_aside));
    if !details.set_aside.is_empty() {
        lines.push(format!(
            "`matchline replay MATCH` shows the referee's error. Then run one of:\n  \
             matchline tournament decide {name} MATCH --against PLAYER\n  \
             matchline tournament decide {name} MATCH --draw\n  \
             matchline tournament void {name} MATCH\n  \
             matchline tournament void {name} --set-aside"
        ));
    }
    lines.join("\n")
}

fn describe_lack(lack: Lack) -> &'static str {
    match lack {
        Lack::Absent => "nothing handed in",
        _ => lack.word(),
    }
}

fn describe_forecast(forecast: &Forecast) -> Option<String> {
    let Forecast {
        entrants,
        matches,
        at_once,
        sample,
        ..
    } = forecast;
    let seconds = forecast.total_ms.filter(|_| *matches > 0)?.div_ceil(1000);
    let rounded = if seconds > 120 {
        seconds.next_multiple_of(60)
    } else {
        seconds
    };
    Some(format!(
        "Estimate: {}, for {matches} matches if {entrants} take part, {at_once} at a time. It \
         goes by the lengths of recent matches ({sample}).",
        humantime::format_duration(Duration::from_secs(rounded))
    ))
}

fn describe_extension(
    Extension {
        name,
        until_ms,
        state,
    }: &Extension,
    tournament: &Name,
) -> String {
    let until = zoned_time(*until_ms);
    match state {
        ExtensionState::Open => format!("{name} may hand in until {until}."),
        ExtensionState::Passed => {
            format!("{name} plays with the latest ready version as of {until}.")
        }
        ExtensionState::Missed => format!(
            "{name}'s extension ran out at {until}, while the server took no hand-ins. Its matches \
             wait until you run: matchline tournament extend {tournament} {name} TIME"
        ),
    }
}

fn describe_set_aside(
    SetAside {
        id,
        players,
        last_acts,
        ..
    }: &SetAside,
) -> String {
    let acts = list(last_acts.iter().map(|(name, act)| format!("{name} {act}")));
    format!(
        "Match {id} ({}) is set aside: the referee failed after {acts}.",
        list(players)
    )
}

/// As in `ann 1, bob 0`.
pub fn describe_scores(scores: &[(Name, f64)]) -> String {
    list(
        scores
            .iter()
            .map(|(name, score)| format!("{name} {}", (score * 100.0).round() / 100.0)),
    )
}

fn describe_differences(own: &Settings, ladder: &Settings) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, _) in own.overlaid(ladder).iter() {
        let here = own.value(key).unwrap_or("unset");
        let there = ladder.value(key).unwrap_or("unset");
        if here != there {
            lines.push(format!(
                "Differs from the ladder: {key} is {here} here, and {there} there."
            ));
        }
    }
    lines
}

/// What an order did, leaving out what the headline shows anyway.
pub fn describe_effect(effect: TournamentEffect, headline: &Headline) -> Vec<String> {
    let plan = &headline.plan;
    match effect {
        TournamentEffect::Entered(names) if names.is_empty() => {
            vec!["Nobody new is entered.".into()]
        }
        TournamentEffect::Entered(names) => vec![format!("Entered: {}.", list(names))],
        TournamentEffect::Started {
            shortage,
            uneven_languages,
            has_replaced_deals,
        } => {
            let mut lines: Vec<_> = shortage.iter().map(describe_shortage).collect();
            lines.extend(describe_uneven(&uneven_languages));
            lines.extend(has_replaced_deals.then(|| NEW_DEALS.into()));
            lines
        }
        TournamentEffect::StartDeferred => vec![
            "It will start once its deadline has passed, and the last hand-ins are built.".into(),
        ],
        TournamentEffect::Published(true) => {
            vec!["Anyone who can see the site now sees its standings and matches.".into()]
        }
        TournamentEffect::Published(false) => {
            vec!["Each entrant sees only its own results.".into()]
        }
        TournamentEffect::RoundReleased
        | TournamentEffect::Paused
        | TournamentEffect::Cancelled => Vec::new(),
        TournamentEffect::Withdrawn(player) if headline.state == Phase::Open => vec![format!(
            "{player} is withdrawn; until the start, `reinstate` takes that back."
        )],
        TournamentEffect::Withdrawn(player) => vec![format!(
            "{player} is withdrawn; `reinstate` takes that back."
        )],
        TournamentEffect::WithdrawnWithExtension(player) => vec![format!(
            "{player} is withdrawn, and the extension has ended, so it seals the deals no longer. \
             `extend` lets {player} in again, with fresh deals for a version that comes after they \
             are shown."
        )],
        TournamentEffect::Reinstated(player, reinstatement) => {
            let reopened = reinstatement.reopened;
            let mut lines = vec![format!(
                "{player} is reinstated. Forfeits to be played after all: {reopened}."
            )];
            lines.extend(describe_reinstatement(&player, reinstatement, &plan.name));
            lines
        }
        TournamentEffect::Extended {
            name,
            until_ms,
            reinstatement,
            gets_fresh_deals,
        } => {
            let deals = if gets_fresh_deals {
                "The deals have been shown, so a version that came after that gets fresh ones, and \
                 the standings will say so."
            } else {
                "It plays the same deals as the others, which are sealed until the last deadline."
            };
            let until = zoned_time(until_ms);
            let mut lines = vec![format!(
                "{name} plays with the latest ready version as of {until}. {deals}"
            )];
            if plan.format.is_swiss() || plan.format == Format::Knockout {
                lines.push(format!(
                    "Later rounds that depend on {name}'s results wait for them."
                ));
            }
            lines.extend(describe_reinstatement(&name, reinstatement, &plan.name));
            lines
        }
        TournamentEffect::ExtensionTakenBack(name) => vec![format!(
            "{name} has no extension now, and the same deadline as the others."
        )],
        TournamentEffect::Decided(id) => {
            vec![format!("Match {id} is decided; `void` takes that back.")]
        }
        TournamentEffect::RulesUpdated => vec![
            "Its remaining matches are played by the folder that the server has loaded.".into(),
        ],
        TournamentEffect::Voided(matches) => matches.into_iter().map(describe_void).collect(),
    }
}

fn describe_reinstatement(
    player: &Name,
    reinstatement: Reinstatement,
    tournament: &Name,
) -> Vec<String> {
    let Reinstatement {
        voided,
        lost_rounds,
        must_connect,
        ..
    } = reinstatement;
    let mut lines = Vec::new();
    if !lost_rounds.is_empty() {
        let rounds = list(lost_rounds);
        lines.push(format!(
            "Rounds that were paired without {player} cannot be given back: {rounds}."
        ));
    }
    lines.extend(voided.into_iter().map(describe_void));
    if must_connect {
        lines.push(format!(
            "{player} is not connected: start its adapter again, with --tournament {tournament}."
        ));
    }
    lines
}

fn describe_void(id: u64) -> String {
    format!("Match {id} is void.")
}

fn describe_uneven(languages: &[Toolchain]) -> Option<String> {
    (!languages.is_empty()).then(|| {
        format!(
            "WARNING: only some workers have {}. A bot that needs one can lose on the others, so \
             give all workers the same.",
            printable(&list(languages))
        )
    })
}

fn describe_shortage(SlotShortage { needed, available }: &SlotShortage) -> String {
    format!("It waits for workers: a match needs {needed} slots, and the server has {available}.")
}
