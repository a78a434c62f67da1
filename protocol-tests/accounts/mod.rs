//! Who may see and do what: roles, sessions, the site's hand-ins, marks and erasure.

mod erasing;
mod every_route;
mod game_downloads;
mod marks;
mod school;
mod sessions;
mod staff;
mod the_prompt;
mod uploads;
