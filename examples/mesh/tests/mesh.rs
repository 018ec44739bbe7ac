//! Runs the mesh as a user does, on a real broker. `cargo xtask test mesh` provides one.

use std::process::Command;

fn mesh(options: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nearcast-mesh"));
    command.args(options.split(' '));
    command
}

/// A run fails by itself if a player is told anything out of order or from another scope.
fn run_with_checks(options: &str, checks: usize) -> String {
    let run = mesh(options).output().unwrap();
    let log = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success(), "{log}{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(log.matches("check passed").count(), checks, "{log}");
    log
}

fn figures(log: &str, label: &str) -> Vec<u64> {
    let line = log.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    line.split_whitespace().map_while(|word| word.parse().ok()).collect()
}

#[test]
fn players_hold_what_one_world_gives_for_far_less_than_a_broadcast() {
    let log = run_with_checks("--workers 2 --gateways 3 --ticks 150", 1);
    assert!(figures(&log, "handovers:")[0] > 100, "{log}");
    let (mesh, broadcast) = (figures(&log, "mesh"), figures(&log, "broadcast"));
    let (events, bytes) = (1, 2);
    assert!(3 * mesh[events] < broadcast[events] && 3 * mesh[bytes] < broadcast[bytes], "{log}");
}

#[test]
fn the_same_holds_after_a_gateway_and_then_the_broker_are_killed() {
    // The workers give up on a silent gateway in the longer outage, and not in the shorter.
    for ticks in [30, 150] {
        let options = "--workers 2 --gateways 3 --restart-gateway --restart-broker --ticks";
        let log = run_with_checks(&format!("{options} {ticks}"), 3);
        assert!(figures(&log, "sessions restarted:")[0] > 0, "{log}");
    }
}

#[test]
fn lost_messages_are_made_good() {
    let log = run_with_checks("--workers 5 --gateways 3 --ticks 150 --loss 10", 1);
    assert!(figures(&log, "rejected subscriptions:")[0] > 0, "{log}");
    assert!(figures(&log, "sessions restarted:")[0] > 0, "{log}");
}

#[test]
fn a_bad_option_is_named() {
    for options in ["--workers 0", "--gateways 65", "--ticks soon", "--loss", "--sails"] {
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
        let mut run =
            mesh("--ticks 3000").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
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
