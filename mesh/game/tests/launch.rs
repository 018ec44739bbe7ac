//! Runs the launcher as a user does, on a real broker. `cargo xtask test mesh-game` provides one.

use std::process::Command;

fn mesh(options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mesh-game"));
    command.args(options.split(' '));
    command
}

/// A run fails by itself if an entity is lost or doubled, or a player is told anything wrong.
fn run_with_checks(options: &str, checks: usize) -> String {
    let run = mesh(options).output().unwrap();
    let log = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success(), "{log}{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(log.matches("check passed").count(), checks, "{log}");
    log
}

/// Adds up a column of the table, over the nodes of one kind.
fn total(log: &str, kind: &str, column: &str) -> u64 {
    let heading = log.lines().find(|line| line.trim_start().starts_with("zones")).unwrap();
    let column = heading.split_whitespace().position(|name| name == column).unwrap();
    let rows = log.lines().filter(|line| line.starts_with(kind));
    rows.map(|row| row.split_whitespace().nth(2 + column).unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
fn players_hold_what_one_world_gives_though_each_kind_of_process_is_killed() {
    let log = run_with_checks("--ticks 120 --restart-worker --restart-gateway --restart-broker", 4);
    assert!(log.contains("4096 entities have one owner each, and 48 players"), "{log}");
    assert!(total(&log, "worker", "handovers") > 20, "{log}");
}

#[test]
fn lost_messages_are_made_good() {
    let log =
        run_with_checks("--workers 3 --gateways 2 --columns 4 --rows 3 --ticks 100 --loss 10", 1);
    // With no loss, a zone's snapshot is sent about once for each worker that comes to hold it.
    assert!(total(&log, "gateway", "snapshots") > 4 * total(&log, "gateway", "zones"), "{log}");
}

#[test]
fn a_bad_option_is_named() {
    for options in
        ["--workers 0", "--gateways 101", "--ticks soon", "--loss", "--sails", "--number 3"]
    {
        let run = mesh(options).output().unwrap();
        let name = options.split(' ').next().unwrap();
        let complaint = String::from_utf8_lossy(&run.stderr);
        assert!(!run.status.success() && complaint.lines().next().unwrap().contains(name));
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_leaves_no_process() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let signal = |name: &str, id: &str| {
        let kill = Command::new("sh").arg("-c").arg(format!("kill -{name} {id}")).output();
        kill.unwrap().status.success()
    };
    for name in ["INT", "TERM"] {
        let mut run = mesh("--ticks 3000 --columns 2 --rows 2");
        let mut run = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
        let started: Vec<_> = (log.by_ref().take(6))
            .map(|line| line.split_once("as process ").unwrap().1.to_owned())
            .collect();
        assert!(started.len() == 6 && started.iter().all(|id| signal("0", id)));

        assert!(signal(name, &run.id().to_string()));
        let end = run.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&end.stderr).contains("interrupted"));
        assert!(!started.iter().any(|id| signal("0", id)));
    }
}
