//! A try is one unrated match that an author asks for, between her hosted bot and another bot.

use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::Name;

use super::slots::SlotUse;
use crate::games::{Game, Level};
use crate::hosting::Priority;
use crate::lobby::{Pairing, Venue};
use crate::secret::fresh_seed;
use crate::server::services::Services;

/// Whether the author's try waits for slots, or is being played.
pub fn is_trying(services: &Services, author: &Name) -> bool {
    services.waiting_tries.lock().contains(author)
        || services.slot_pool.has_use(&SlotUse::TryOf(author.clone()))
}

/// `opponent` is a player, `house` or `house-random`. The match begins when there are slots for it.
pub fn ask(
    services: &Arc<Services>,
    game: &Game,
    author: &Name,
    opponent: &str,
) -> anyhow::Result<()> {
    let pairing = pair(services, game, author, opponent)?;
    let need = pairing.player_seats().len();
    let capacity = services.slot_pool.capacity();
    ensure!(
        need <= capacity,
        "that match needs {need} slots, and the server has {capacity}; tell the organiser"
    );
    ensure!(
        !is_trying(services, author) && services.waiting_tries.lock().insert(author.clone()),
        "{author} has a try under way; let it end"
    );
    let (services, author) = (services.clone(), author.clone());
    tokio::spawn(async move {
        let claim = services.slot_pool.claim(Priority::Challenge);
        if let Ok(slots) = claim.ask(need, need).await
            && !services.coordinator.is_closing()
        {
            for slot in &slots {
                slot.note_use(SlotUse::TryOf(author.clone()));
            }
            services.coordinator.start_challenge(pairing, slots);
        }
        services.waiting_tries.lock().remove(&author);
    });
    Ok(())
}

fn pair(
    services: &Services,
    game: &Game,
    author: &Name,
    opponent: &str,
) -> anyhow::Result<Pairing> {
    let coordinator = &services.coordinator;
    let in_play = |name: &Name| {
        coordinator.bot_in_play(name, game.name).with_context(|| {
            format!(
                "{name} has no {} bot in play; a version must pass its trial first",
                game.name
            )
        })
    };
    let mut bots = vec![in_play(author)?];
    let house = Level::from_house_name(opponent.trim());
    if house.is_none() {
        let opponent: Name = opponent.trim().parse()?;
        ensure!(
            opponent != *author,
            "no name has two seats; choose another opponent"
        );
        bots.push(in_play(&opponent)?);
    }
    let rules = coordinator
        .public_rules(game.name)
        .context("the game is not served")?;
    ensure!(
        bots.len() == rules.seats || game.source.has_house(),
        "{} has no house bots for the other seats",
        game.name
    );
    let level = house.unwrap_or(Level::Strong);
    let mut pairing = Pairing::new(rules, Venue::Challenge, Vec::new(), level).with_hosted(bots);
    let first_seat = fresh_seed() as usize % pairing.seats.len();
    pairing.seats.rotate_left(first_seat);
    Ok(pairing)
}
