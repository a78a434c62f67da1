//! What an organiser wants to know of a tournament: who has no bot, and how long it will take.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::access::Viewer;
use crate::hosting::Lack;
use crate::runner::Record;
use crate::server::services::Services;
use crate::store::{Filter, Reader};
use crate::tournament::{Format, Plan, Prospect, Tournament, house_level};

/// How many of the game's latest matches are looked at for their length.
const MATCHES_EXAMINED: u64 = 200;
/// What a hosted match takes besides its own length: starting its sandboxes, and storing it.
const HOSTED_OVERHEAD_MS: u64 = 50;

#[derive(Serialize, Deserialize)]
pub struct Forecast {
    /// If all who could take part do.
    pub entrants: usize,
    pub matches: usize,
    pub at_once: usize,
    /// How many matches the estimate goes by.
    pub sample: usize,
    /// `None` with no sample, or if no match could start.
    pub total_ms: Option<u64>,
}

/// Those who would be in it if they had a bot: its entrants, or with none entered, every player.
fn candidates(services: &Services, tournament: &Tournament) -> Vec<Name> {
    let is_open_to_all = if tournament.is_open() {
        tournament.contestant_count() == 0
    } else {
        tournament.is_open_to_all
    };
    if !tournament.plan.hosted || !is_open_to_all {
        return tournament.remaining_entrants();
    }
    let mut names = services.coordinator.eligible_players();
    names.retain(|name| {
        !services.versions.is_baseline(name) && !tournament.plan.baselines.contains(name)
    });
    names
}

/// Those for whom no version plays, or would play as things stand.
pub fn without_bot(services: &Services, tournament: &Tournament) -> Vec<(Name, Lack)> {
    let lack = |name: Name| {
        let deadline_ms = match tournament.prospect_of(&name)? {
            Prospect::Takes { deadline_ms, .. } => deadline_ms,
            Prospect::Has(None) => tournament.own_deadline_ms(),
            Prospect::Has(Some(_)) | Prospect::NotEntered => return None,
        };
        let as_of_ms = deadline_ms.unwrap_or(i64::MAX);
        let lack = services
            .versions
            .choice_at(&tournament.plan.game, &name, as_of_ms)
            .err()?;
        Some((name, lack))
    };
    candidates(services, tournament)
        .into_iter()
        .filter_map(lack)
        .collect()
}

/// `None` once it has started. It blocks.
pub fn forecast(services: &Services, tournament: &Tournament) -> anyhow::Result<Option<Forecast>> {
    if !tournament.is_open() {
        return Ok(None);
    }
    let plan = &tournament.plan;
    let entrants = candidates(services, tournament).len();
    let seats = tournament.seats().max(1);
    let matches = plan.match_count(entrants, seats);
    let at_once = at_once(plan, entrants, seats, services.slot_pool.capacity());
    let lengths = recent_lengths_ms(services, plan)?;
    let overhead_ms = if plan.hosted { HOSTED_OVERHEAD_MS } else { 0 };
    let mean_ms = lengths
        .iter()
        .sum::<u64>()
        .checked_div(lengths.len() as u64);
    let total_ms = mean_ms
        .filter(|_| at_once > 0)
        .map(|mean_ms| matches.div_ceil(at_once) as u64 * (mean_ms + overhead_ms));
    Ok(Some(Forecast {
        entrants,
        matches,
        at_once,
        sample: lengths.len(),
        total_ms,
    }))
}

/// A connected player has one match at a time, and a hosted bot as many as there are slots for.
fn at_once(plan: &Plan, entrants: usize, seats: usize, slots: usize) -> usize {
    let own_baselines = plan
        .baselines
        .iter()
        .filter(|name| house_level(name).is_none());
    match (plan.format, plan.hosted, own_baselines.count()) {
        (Format::Gauntlet, true, 0) => slots,
        (Format::Gauntlet, false, 0) => entrants,
        (Format::Gauntlet, false, baselines) => baselines.min(entrants),
        (_, true, _) => slots / seats,
        (_, false, _) => (entrants / seats).max(1),
    }
}

/// Of the latest matches that were like the tournament's: between hosted bots, or else counted.
fn recent_lengths_ms(services: &Services, plan: &Plan) -> anyhow::Result<Vec<u64>> {
    let filter = Filter {
        game: Some(plan.game.clone()),
        ..Filter::default()
    };
    let is_alike = |record: &&Record| {
        let mut seats = record.players.iter().enumerate();
        let is_hosted = !record.versions.is_empty()
            && seats.all(|(seat, name)| {
                record.version_at(seat).is_some() || name.as_str().starts_with("house-")
            });
        let counts = record.rated || record.tournament.is_some();
        !record.outcome.is_aborted() && if plan.hosted { is_hosted } else { counts }
    };
    let reader = Reader::open(services.config.data())?;
    let page = reader.page_of_matches(&filter, &Viewer::owner(), MATCHES_EXAMINED)?;
    Ok(page
        .records
        .iter()
        .filter(is_alike)
        .map(|record| record.duration_ms)
        .collect())
}
