//! Carries out the organiser's orders.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use matchline_protocol::Name;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use super::services::Services;
use super::{coordinator, submissions};
use crate::admin::{KEY_FILE, Key, Order, Reply, Signed, TournamentOrder};
use crate::net::{Gate, Listener};
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Change, Folder};
use crate::tournament::{Plan, PlanChanges};

/// Any local user can connect, so those without the secret must cost little.
const MOST_CONNECTIONS: usize = 64;
const ORDER_BYTES: u64 = 128 << 10;
const ORDER_TIME: Duration = Duration::from_secs(2);

pub fn listen(services: Arc<Services>, folder: &Folder) -> anyhow::Result<()> {
    let listener = Listener::bind(([127, 0, 0, 1], 0).into())?;
    let secret = fresh_token();
    let secret_hash = hash(&secret);
    folder.write_secret(
        KEY_FILE,
        &serde_json::to_vec(&Key {
            address: listener.address,
            secret,
        })?,
    )?;
    let gate = Gate::new(
        "organisers' connections",
        MOST_CONNECTIONS,
        MOST_CONNECTIONS,
        true,
    );
    tokio::spawn(async move {
        loop {
            let (stream, peer) = listener.accept().await;
            let Ok(pass) = gate.admit(peer.ip().into()) else {
                continue;
            };
            let services = services.clone();
            tokio::spawn(async move {
                // A caller that is gone, or that lacks the secret, is owed no answer.
                let _ = attend(stream, &services, secret_hash).await;
                drop(pass);
            });
        }
    });
    Ok(())
}

async fn attend(
    mut stream: TcpStream,
    services: &Services,
    secret_hash: [u8; 32],
) -> anyhow::Result<()> {
    let mut line = String::new();
    let mut reader = BufReader::new((&mut stream).take(ORDER_BYTES));
    services
        .uptime
        .timeout(ORDER_TIME, reader.read_line(&mut line))
        .await
        .context("no order came")??;
    let Signed { secret, order } = serde_json::from_str(&line)?;
    ensure!(is_hash_of(&secret, &secret_hash));
    let mut body = Vec::new();
    if let Order::Submit { bytes, .. } | Order::Import { bytes } = order {
        reader.get_mut().set_limit(u64::MAX);
        (&mut reader).take(bytes).read_to_end(&mut body).await?;
        ensure!(body.len() as u64 == bytes);
    }
    let reply: Reply = obey(services, order, body)
        .await
        .map_err(|error| format!("{error:#}"));
    Ok(stream
        .write_all((serde_json::to_string(&reply)? + "\n").as_bytes())
        .await?)
}

async fn obey(services: &Services, order: Order, body: Vec<u8>) -> anyhow::Result<String> {
    let coordinator = &services.coordinator;
    let changes_nothing = matches!(
        order,
        Order::Tournament(_, TournamentOrder::Status) | Order::SizeLimits
    );
    if let Order::Create {
        plan: Plan { hosted: true, .. },
        ..
    }
    | Order::Tournament(
        _,
        TournamentOrder::Edit(PlanChanges {
            hosted: Some(true), ..
        }),
    ) = order
    {
        services.config.hosting.ensure_on()?;
    }
    let reply = match order {
        Order::Tournament(name, order) => coordinator.tournament(&name)?.order(order).await?,
        Order::Create { plan, entrants } => create(services, plan, entrants).await?,
        Order::Player(name, order) => coordinator.manage_player(&name, order)?,
        Order::SizeLimits => {
            services.config.hosting.ensure_on()?;
            let limits = services.config.hosting.size_limits();
            serde_json::to_string(&[limits.packed_bytes, limits.unpacked_bytes])?
        }
        Order::Submit {
            game,
            name,
            is_baseline,
            ..
        } => submit(services, &game, &name, is_baseline, body).await?,
        Order::SetHostedBot {
            game,
            name,
            is_disabled,
        } => {
            let game = services.config.catalogue.find(&game)?.name;
            coordinator
                .change_standing(game, &name, |standing| standing.is_disabled = is_disabled)?;
            if is_disabled {
                format!(
                    "{name}'s {game} bot is disabled. It plays on only in tournaments that have \
                     started."
                )
            } else {
                format!("{name}'s {game} bot is enabled.")
            }
        }
        Order::WorkerToken { revokes_others } => {
            services.config.hosting.ensure_on()?;
            coordinator.issue_worker_token(revokes_others)
        }
        Order::Import { .. } => {
            // The tokens are shown only once, so no trouble of the store's may keep them from the
            // organiser.
            services
                .check_storage()
                .map_err(|_| anyhow!("the server cannot store anything at present; see its log"))?;
            let (tokens, receipt) = coordinator.import(serde_json::from_slice(&body)?);
            receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
            return Ok(serde_json::to_string(&tokens)?);
        }
        Order::StartSeason => {
            coordinator.start_season();
            "A new season has begun, and every ladder is empty. `matchline season list` shows the \
             past ones."
                .into()
        }
        Order::Registration { open } => {
            let may_open = services.config.accounts.registration;
            ensure!(
                !open || may_open,
                "the config file closes registration; change it there"
            );
            coordinator.set_registration(open);
            format!("Registration is {}.", if open { "open" } else { "closed" })
        }
    };
    if !changes_nothing {
        let stored = services
            .store
            .submit(Change::Barrier)
            .stored_or_stuck()
            .await;
        stored
            .map_err(|why| anyhow!("{why}. The order is in effect, but a restart would undo it"))?;
    }
    Ok(reply)
}

async fn submit(
    services: &Services,
    game: &str,
    name: &Name,
    is_baseline: bool,
    archive: Vec<u8>,
) -> anyhow::Result<String> {
    let game = services.config.catalogue.find(game)?;
    let version = submissions::take_in(services, game, name, archive).await?;
    if is_baseline {
        services
            .coordinator
            .change_standing(game.name, name, |standing| standing.is_baseline = true)?;
    }
    Ok(serde_json::to_string(
        &submissions::verdict(services, &version).await?,
    )?)
}

/// How an adapter reaches each port of the lobby, or else the site's WebSocket.
fn server_flags(services: &Services) -> Vec<String> {
    const VERIFIED: &str = " --tls --fingerprint FINGERPRINT";
    let by = |listener, scheme, flags| {
        services
            .ports
            .get(listener)
            .map(|port| format!("--server {scheme}HOST:{port}{flags}"))
    };
    let direct: Vec<_> = by("lobby", "", "")
        .into_iter()
        .chain(by("tls", "", VERIFIED))
        .collect();
    if !direct.is_empty() || !services.config.has_websocket() {
        return direct;
    }
    let site = if services.config.web.https {
        by("web", "wss://", VERIFIED)
    } else {
        by("web", "ws://", "")
    };
    site.into_iter().collect()
}

async fn create(services: &Services, plan: Plan, entrants: Vec<Name>) -> anyhow::Result<String> {
    if plan.hosted {
        services.config.hosting.ensure_on()?;
    }
    let Plan { game, name, .. } = &plan;
    let way_in = if plan.hosted {
        "--submit DIR".into()
    } else {
        format!("--tournament {name}")
    };
    let ways_in: String = server_flags(services)
        .iter()
        .map(|server| {
            format!("\n  matchline-adapter {game} {server} --name NAME {way_in} -- COMMAND")
        })
        .collect();
    ensure!(
        !ways_in.is_empty(),
        "nobody could enter with both `lobby` and `tls` off; take one out of listen.off"
    );
    let description = coordinator::create_tournament(&services.coordinator, plan, entrants).await?;
    Ok(format!(
        "Created. Entrants run one of:{ways_in}\n\n{description}"
    ))
}
