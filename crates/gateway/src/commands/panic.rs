//! `hedgerow-guard panic` and `resume`. Whatever is running finds the change in its database.

use anyhow::Result;

use crate::state::State;

/// One database that fails must not leave the others as they were.
async fn set(state: &State, stopped: bool) -> Result<()> {
    let mut outcomes = Vec::new();
    for one in state.all()? {
        outcomes
            .push(async { anyhow::Ok(one.open_existing().await?.set_panic(stopped).await?) }.await);
    }
    outcomes.into_iter().collect()
}

pub async fn stop(state: State) -> Result<bool> {
    set(&state, true).await?;
    println!("Stopped. Lift this with: {}", state.hint("resume")?);
    Ok(true)
}

pub async fn resume(state: State) -> Result<bool> {
    set(&state, false).await?;
    println!("Resumed.");
    Ok(true)
}
