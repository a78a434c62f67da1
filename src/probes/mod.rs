//! Parts of the server that `checks/benches/` times on their own. Each timing function returns the
//! seconds that one piece of work takes.

mod history;
mod match_list;
mod pairing;
mod referee;
mod sandbox;

pub use history::store_finished_tournaments;
pub use match_list::match_page;
pub use pairing::{knockout_directing, queue_pairing, swiss_round};
pub use referee::tankode_tick;
pub use sandbox::{act_as_sandbox_if_started_so, sandbox_run};
