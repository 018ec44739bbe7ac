//! Runs the packaged add-on in a real Godot.

use std::fs;
use std::net::UdpSocket;

use anyhow::{Context, Result, ensure};

use super::CRATE;
use super::project::{Project, Run};
use crate::files;
use crate::test::Tally;

const SUITES: [&str; 6] = ["world", "queue", "visibility", "games", "authority", "bad_input"];

pub fn run(tally: &mut Tally) -> Result<()> {
    tally.check(check_page())?;
    let project = Project::new("tests")?;
    tally.check(check_help(&project))?;
    tally.check(check_first_game(&project))?;
    tally.check(check_scripting(&project))?;
    for suite in SUITES {
        count(tally, project.start(suite, &["--script", &format!("tests/{suite}.gd")])?)?;
    }
    ["3d", "2d"].into_iter().try_for_each(|space| brute_force(tally, &project, space))
}

fn brute_force(tally: &mut Tally, project: &Project, space: &str) -> Result<()> {
    let port = free_port()?;
    let start = |name: &str, side: &str| {
        let script = format!("tests/brute_force_{side}.gd");
        project.start(&format!("{name}-{space}"), &["--script", &script, "--", &port, space])
    };
    let mut runs = vec![start("server", "server")?];
    for name in ["first-client", "second-client", "third-client"] {
        runs.push(start(name, "client")?);
    }
    runs.into_iter().try_for_each(|run| count(tally, run))
}

/// A suite that fails exits with an error.
fn count(tally: &mut Tally, run: Run) -> Result<()> {
    let text = run.finish()?;
    let (before, after) = text.split_once(" passed, 0 failed").context("a suite did not finish")?;
    ensure!(after.trim().is_empty(), "Godot complained as it closed:{after}");
    let passed: usize = before.lines().last().unwrap_or_default().parse()?;
    ensure!(passed > 0, "a suite ran no test");
    tally.passed += passed;
    Ok(())
}

/// The game that the manual starts with.
fn check_first_game(project: &Project) -> Result<()> {
    let port = free_port()?;
    let mut server = project.start("example-server", &["--", "server", &port])?;
    let mut client = project.start("example-client", &["--", "client", &port])?;
    let text = client.wait_until(|text| text.contains("- Wolf1\n"))?;
    let wolves: Vec<&str> = text.lines().filter(|line| line.contains(" Wolf")).take(6).collect();
    let wanted = ["+ Wolf0", "+ Wolf1", "+ Wolf2", "- Wolf0", "+ Wolf3", "- Wolf1"];
    ensure!(wolves == wanted, "the example's client printed:\n{text}");
    let text = text + &server.wait_until(|_| true)?;
    ensure!(!text.contains("ERROR"), "the example logged an error:\n{text}");
    Ok(())
}

fn check_scripting(project: &Project) -> Result<()> {
    let text = project.start("scripting", &["--script", "scripting.gd"])?.finish()?;
    let wanted = "\n1 spawns [10]\n1 spawns [11]\n1 is sent fields [2] of [11]\nrespawn at 7\n";
    ensure!(text.ends_with(wanted) && !text.contains("ERROR"), "scripting.gd printed:\n{text}");
    Ok(())
}

fn check_help(project: &Project) -> Result<()> {
    let text = project.start("help", &["--editor", "--script", "tests/help.gd"])?.finish()?;
    ensure!(text.contains("3 passed, 0 failed"), "the editor printed:\n{text}");
    Ok(())
}

/// The manual's scenes and settings are those of the example. The `docs` step checks its scripts.
fn check_page() -> Result<()> {
    let lines = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let mut example = String::new();
    for file in files::under(format!("{CRATE}/example"))? {
        example += &lines(&fs::read_to_string(file)?);
    }
    let page = fs::read_to_string(files::root().join("docs/godot.md"))?;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, code) = block.split_once('\n').unwrap_or_default();
        let is_scene = language.trim() == "ini";
        ensure!(!is_scene || example.contains(&lines(code)), "this is not in the example:\n{code}");
    }
    Ok(())
}

fn free_port() -> Result<String> {
    Ok(UdpSocket::bind("127.0.0.1:0")?.local_addr()?.port().to_string())
}
