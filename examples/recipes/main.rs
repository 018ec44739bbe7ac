//! The recipes of `docs/recipes.md`. Each sets a scene, applies its recipe, and asserts the outcome.

mod frames;
mod hiding;
mod places;
mod ranges;
mod scene;
mod searches;
mod teams;

fn main() -> nearcast::Result<()> {
    frames::updates()?;
    frames::respawns()?;
    teams::fog_of_war()?;
    teams::spectator()?;
    teams::party()?;
    hiding::detector()?;
    hiding::guild_phases()?;
    hiding::line_of_sight()?;
    places::interior()?;
    places::security_camera()?;
    places::wrapping_map()?;
    ranges::nearest_players()?;
    ranges::draw_distance()?;
    ranges::rope()?;
    searches::waking()?;
    searches::aggro_and_spells()?;
    println!("Every recipe does what it says.");
    Ok(())
}
