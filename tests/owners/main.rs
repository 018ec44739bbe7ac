//! Owner resolution, through the public API.

#[path = "../support/allocations.rs"]
mod allocations;
mod bad_input;
mod memory;
mod model;
mod properties;
mod shapes;

use model::Answer;
use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerResult, Resolver, ResolverOptions};

fn options(y_scale: f32, threads: usize) -> ResolverOptions {
    let mut options = ResolverOptions::default();
    options.y_scale = y_scale;
    options.threads = threads;
    options
}

fn find(
    resolver: &mut Resolver,
    owners: &[OwnerCandidate],
    definitions: &[OwnerDefinition],
) -> Vec<Answer> {
    let mut results = vec![OwnerResult::default(); definitions.len()];
    resolver.find(owners, definitions, &mut results).unwrap();
    results.iter().map(|result| (result.owner, result.matched)).collect()
}
