//! The site and its API. They run on a thread of their own, so that no spectator can delay a match.

mod archive;
mod assets;
mod bots;
mod cache;
mod caller;
mod connections;
mod console;
mod downloads;
mod games;
mod kit;
mod markdown;
mod matches;
mod monitoring;
mod overview;
mod players;
mod request;
mod response;
mod routes;
mod sessions;
mod sources;
mod standalone;
mod tournaments;
mod transfers;
mod uploads;
mod version_files;
mod websocket;

use std::sync::Arc;

use crate::net::Listener;
use crate::server::ServerHandle;
use sources::Site;
pub use standalone::replay_page;

pub fn serve(listener: Listener, server: ServerHandle) -> anyhow::Result<()> {
    let site = Arc::new(Site::open(server)?);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let listener = listener.move_to(&runtime)?;
    let accept = connections::accept(listener, routes::router(site.clone()), site);
    std::thread::Builder::new()
        .name("web".into())
        .spawn(move || runtime.block_on(accept))?;
    Ok(())
}
