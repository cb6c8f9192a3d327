//! What happens at the limits of docs/limits.md.

use baton_history::{Error, resolve};

use crate::home::Home;

#[test]
fn a_reference_of_any_length_is_only_not_found() {
    let reference = format!("a{}", "+".repeat(100_000));
    assert!(matches!(resolve(&Home::new().env, &reference), Err(Error::NotFound { .. })));
}
