//! The words for a tournament's plan, and for what an order did to it.

use matchline_protocol::Name;

use super::headline::describe_headline;
use crate::games::Settings;
use crate::report::{list, local_time};
use crate::server::organiser::{EntryPoint, SlotShortage, TournamentDetails, TournamentEffect};
use crate::tournament::{Format, Phase, Plan, Reinstatement};

/// The command that an entrant runs, with placeholders in capitals.
pub fn entry_command(plan: &Plan, point: &EntryPoint) -> String {
    const VERIFIED: &str = "--tls --fingerprint FINGERPRINT";
    let server = match *point {
        EntryPoint::Lobby { port } => format!("HOST:{port}"),
        EntryPoint::Tls { port } => format!("HOST:{port} {VERIFIED}"),
        EntryPoint::WebSocket { port, is_secure } if is_secure => {
            format!("wss://HOST:{port} {VERIFIED}")
        }
        EntryPoint::WebSocket { port, .. } => format!("ws://HOST:{port}"),
    };
    let entry = if plan.hosted {
        "--submit DIR".into()
    } else {
        format!("--tournament {}", plan.name)
    };
    let game = &plan.game;
    format!("matchline-adapter {game} --server {server} --name NAME {entry} -- COMMAND")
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
        lines.push(format!("Matches for each pairing: {}", plan.games));
    }
    if plan.format == Format::Swiss && headline.state != Phase::Open {
        lines.push(format!("Rounds: {rounds}"));
    }
    if !plan.baselines.is_empty() {
        lines.push(format!("Baselines: {}", list(&plan.baselines)));
    }
    if plan.hosted {
        let as_of = details
            .versions_as_of_ms
            .map_or("the start".into(), local_time);
        lines.push(if details.keeps_versions {
            format!(
                "Hosted: the original's versions play, and for anyone else those as of {as_of}."
            )
        } else {
            format!("Hosted: the latest ready versions as of {as_of} play.")
        });
    }
    lines.extend(details.slot_shortage.iter().map(describe_shortage));
    lines.extend(details.seed.map(|seed| format!("Seed: {seed}")));
    if plan.round_at_a_time {
        lines.push("Each round after the first waits for `tournament next`.".into());
    }
    if let Some(ladder) = &details.ladder_settings {
        lines.extend(describe_differences(&details.settings, ladder));
    }
    lines.join("\n")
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
pub fn describe_effect(effect: TournamentEffect, plan: &Plan) -> Vec<String> {
    match effect {
        TournamentEffect::Entered(names) if names.is_empty() => {
            vec!["Nobody new is entered.".into()]
        }
        TournamentEffect::Entered(names) => vec![format!("Entered: {}.", list(names))],
        TournamentEffect::Started(shortage) => shortage.iter().map(describe_shortage).collect(),
        TournamentEffect::StartDeferred => vec![
            "It will start once its deadline has passed, and all that met it has been built."
                .into(),
        ],
        TournamentEffect::RoundReleased
        | TournamentEffect::Paused
        | TournamentEffect::Cancelled => Vec::new(),
        TournamentEffect::Withdrawn(player) => vec![format!(
            "{player} is withdrawn; `reinstate` takes that back."
        )],
        TournamentEffect::Reinstated(player, reinstatement) => {
            describe_reinstatement(&player, reinstatement, &plan.name)
        }
        TournamentEffect::Voided(matches) => matches.into_iter().map(describe_void).collect(),
    }
}

fn describe_reinstatement(
    player: &Name,
    reinstatement: Reinstatement,
    tournament: &Name,
) -> Vec<String> {
    let Reinstatement {
        reopened,
        voided,
        lost_rounds,
        must_connect,
    } = reinstatement;
    let mut lines = vec![format!(
        "{player} is reinstated. Forfeits to be played after all: {reopened}."
    )];
    if !lost_rounds.is_empty() {
        let rounds = list(lost_rounds);
        lines.push(format!(
            "Rounds that were paired without {player} cannot be given back: {rounds}."
        ));
    }
    if !voided.is_empty() {
        let text = "The matches that were played in their place, or followed from them, no longer \
                    count.";
        lines.push(text.into());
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

fn describe_shortage(SlotShortage { needed, available }: &SlotShortage) -> String {
    format!("It waits for workers: a match needs {needed} slots, and the server has {available}.")
}
