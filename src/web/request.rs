//! The parts of a request that several routes read. A route takes each as a `Result`, so that a bad
//! one is answered in the API's own format.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use serde::Deserialize;

const DEFAULT_LIMIT: u64 = 50;
const MOST_LIMIT: u64 = 1000;

pub type PathResult<T> = Result<Path<T>, PathRejection>;
pub type PagingResult = Result<Query<Paging>, QueryRejection>;

/// Which part of a list is wanted. Each route reads only the fields that apply to it.
#[derive(Deserialize)]
pub struct Paging {
    limit: Option<u64>,
    #[serde(default)]
    pub from: usize,
    pub before: Option<u64>,
    #[serde(default)]
    pub live: bool,
    pub season: Option<u64>,
}

impl Paging {
    pub fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MOST_LIMIT)
    }
}
