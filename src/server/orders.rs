//! Carries out the organiser's orders.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use matchline_protocol::Name;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::hub::Hub;
use super::roster::Message;
use crate::admin::{KEY_FILE, Key, Order, PlayerOrder, Reply, Signed, TournamentOrder};
use crate::net::{Gate, Listener};
use crate::report::table;
use crate::secret::{fresh_seed, fresh_token, hash, is_hash_of};
use crate::store::{Change, Folder};
use crate::tournament::{Plan, Tournament};

/// Any local user can connect, so those without the secret must cost little.
const MOST_CONNECTIONS: usize = 64;
const ORDER_BYTES: u64 = 64 << 10;
const ORDER_TIME: Duration = Duration::from_secs(2);

pub fn listen(hub: Arc<Hub>, folder: &Folder) -> anyhow::Result<()> {
    let (listener, secret) = (Listener::bind(([127, 0, 0, 1], 0).into())?, fresh_token());
    let (secret_hash, gate) =
        (hash(&secret), Gate::new("organisers' connections", MOST_CONNECTIONS, MOST_CONNECTIONS, true));
    folder.write_secret(KEY_FILE, &serde_json::to_vec(&Key { address: listener.address, secret })?)?;
    tokio::spawn(async move {
        loop {
            let ((stream, peer), hub) = (listener.accept().await, hub.clone());
            if let Ok(pass) = gate.admit(peer.ip()) {
                tokio::spawn(async move { (attend(stream, &hub, secret_hash).await, pass) });
            }
        }
    });
    Ok(())
}

async fn attend(mut stream: TcpStream, hub: &Arc<Hub>, secret_hash: [u8; 32]) -> anyhow::Result<()> {
    let mut line = String::new();
    tokio::time::timeout(ORDER_TIME, BufReader::new((&mut stream).take(ORDER_BYTES)).read_line(&mut line)).await??;
    let Signed { secret, order } = serde_json::from_str(&line)?;
    ensure!(is_hash_of(&secret, &secret_hash));
    let reply: Reply = obey(hub, order).await.map_err(|error| format!("{error:#}"));
    Ok(stream.write_all((serde_json::to_string(&reply)? + "\n").as_bytes()).await?)
}

async fn obey(hub: &Arc<Hub>, order: Order) -> anyhow::Result<String> {
    let reply = match order {
        Order::Tournament(name, TournamentOrder::Status) => return direct(hub, name, TournamentOrder::Status).await,
        Order::Tournament(name, order) => direct(hub, name, order).await?,
        Order::Create(plan) => create(hub, plan).await?,
        Order::Player(name, order) => manage(hub, &name, order)?,
        Order::Registration { open } => {
            ensure!(!open || hub.config.accounts.registration, "the config file closes registration; change it there");
            hub.state().accounts.set_registration(open, &hub.store);
            format!("Registration is {}.", if open { "open" } else { "closed" })
        }
    };
    let stored = hub.store.submit(Change::Barrier).stored_or_stuck().await;
    stored.map(|_| reply).map_err(|why| anyhow!("{why}. The order is in effect, but a restart would undo it"))
}

async fn create(hub: &Hub, plan: Plan) -> anyhow::Result<String> {
    let ways =
        [("lobby", ""), ("tls", " --tls --fingerprint FINGERPRINT")].into_iter().filter_map(|(listener, flags)| {
            let (Plan { game, name, .. }, port) = (&plan, hub.ports.get(listener)?);
            Some(format!(
                "\n  matchline-adapter {game} --server HOST:{port}{flags} --name NAME --tournament {name} -- COMMAND"
            ))
        });
    let ways: String = ways.collect();
    ensure!(!ways.is_empty(), "nobody could enter with both `lobby` and `tls` off; take one out of listen.off");
    let reply = format!("Created. Entrants run one of:{ways}");
    let created = hub.director.ask(|tournaments| {
        ensure!(
            tournaments.iter().all(|other| other.plan.name != plan.name),
            "there is a tournament {} already; choose another name",
            plan.name
        );
        tournaments.push(Tournament::create(plan, Instant::now())?);
        Ok(reply)
    });
    created.await.context("the server failed; see its log")?
}

async fn direct(hub: &Arc<Hub>, name: Name, order: TournamentOrder) -> anyhow::Result<String> {
    let shared = hub.clone();
    let directed = hub.director.with(name, move |tournament, now| {
        let game = tournament.plan.game.clone();
        let mut voided = Vec::new();
        match order {
            TournamentOrder::Status => return Ok(status(tournament)),
            TournamentOrder::Start => {
                tournament.start(|name| shared.state().accounts.rating(name, &game), fresh_seed(), now)?
            }
            TournamentOrder::Pause => tournament.pause(now)?,
            TournamentOrder::Withdraw(player) => {
                tournament.withdraw(&player, now)?;
                return Ok(format!("{player} is withdrawn; `reinstate` takes that back.\n{}", tournament.headline()));
            }
            TournamentOrder::Reinstate(player) => voided = tournament.reinstate(&player, now)?,
            TournamentOrder::Void(id) => voided = tournament.void(id, now)?,
        }
        let voided: String = voided.iter().map(|id| format!("Match {id} is void.\n")).collect();
        Ok(format!("{voided}{}", tournament.headline()))
    });
    directed.await
}

fn status(tournament: &Tournament) -> String {
    let rows = tournament.presence().into_iter().map(|(name, place)| vec![name.to_string(), place.into()]);
    format!("{}\n\n{}", tournament.headline(), table(["entrant", "is"], rows))
}

fn manage(hub: &Hub, name: &Name, order: PlayerOrder) -> anyhow::Result<String> {
    let mut state = hub.state();
    let reply = match order {
        PlayerOrder::Unban => {
            ensure!(state.accounts.is_banned(name), "{name} is not banned");
            state.accounts.set_banned(name, false, &hub.store);
            return Ok(format!("{name} may log in again."));
        }
        PlayerOrder::Kick => {
            ensure!(state.roster.is_held(name), "{name} is not connected; `who` in the lobby lists who is");
            format!("{name} is disconnected.")
        }
        _ if name.is_reserved() => anyhow::bail!("{name} is one of the server's own names, so it can only be kicked"),
        PlayerOrder::Ban => {
            state.accounts.set_banned(name, true, &hub.store);
            format!(
                "{name} is banned{}.",
                if state.accounts.is_registered(name) { "" } else { ", though nobody has registered that name" }
            )
        }
        PlayerOrder::Token => state.accounts.issue_token(name, &hub.store).0,
    };
    state.roster.send_to_name(name, || Message::Kick);
    Ok(reply)
}
