//! Files that a program keeps writing cost little, and nothing in them is missed. Work is counted, and never timed.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::time::Duration;

use crate::support::trial::word;
use crate::support::{Daemon, Sandbox};

const LINE: &str = "12:00:00 INFO request served\n";

fn append(repo: &Sandbox, path: &str, text: &str) {
    fs::File::options().append(true).open(repo.path(path)).unwrap().write_all(text.as_bytes()).unwrap();
}

fn overwrite(repo: &Sandbox, path: &str, offset: usize, text: &str) {
    let mut file = fs::File::options().write(true).open(repo.path(path)).unwrap();
    file.seek(SeekFrom::Start(offset as u64)).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

/// How often the daemon has looked for changes: it counts that in the name of the barrier's marker.
fn looks(repo: &Sandbox) -> u64 {
    let only = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    only(only(repo.state_dir().join("markers"))).file_name().unwrap().to_str().unwrap().parse().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_growing_log_or_database_is_not_read_again_for_each_answer() {
    const BYTES: usize = 25_000_000;
    let shop = Sandbox::shop();
    shop.write("server.log", LINE.repeat(BYTES / LINE.len()));
    shop.write("shop.db", vec![0; BYTES]);
    let daemon = Daemon::serving(&shop);
    let bytes_read = || crate::support::count_in(format!("/proc/{}/io", daemon.pid), "rchar:").unwrap();
    let before = bytes_read();
    for round in 0..10 {
        append(&shop, "server.log", &format!("12:00:01 WARN lost {}\n", word(round)));
        overwrite(&shop, "shop.db", 100_000, &word(round));
        assert_eq!(shop.find("refund.py").first(), "src/billing/refund.py");
        // A word that no file holds is looked for in the long ones, if their filters pass it.
        assert!(!shop.find("xylophonist").paths().contains(&"server.log"));
        assert_eq!(shop.run(&["grep", "-l", &word(round)]).exits(0).lines(), ["server.log"]);
    }
    let read = bytes_read() - before;
    assert!(read < BYTES as u64, "the daemon has read {read} bytes");
    assert_eq!(shop.find(&word(9)).first(), "server.log");
}

#[test]
fn a_long_file_that_grows_and_changes_too_is_still_seen_as_it_is() {
    let (repo, lines) = (Sandbox::new(), 25_000);
    repo.write("run.log", LINE.repeat(lines));
    Daemon::serving(&repo);
    let holders = |number| repo.run(&["grep", "-l", &word(number)]).exits(0).lines().join(" ");
    // In the middle, where nothing is checked; at the old end; and among the words that are indexed.
    for (number, line) in [(1, 20_000), (2, lines - 1), (3, 10)] {
        append(&repo, "run.log", LINE);
        repo.run(&["index"]).exits(0);
        let daemon = Daemon::serving(&repo);
        daemon.signal(rustix::process::Signal::STOP);
        overwrite(&repo, "run.log", line * LINE.len(), &format!("{} ", word(number)));
        append(&repo, "run.log", LINE);
        daemon.signal(rustix::process::Signal::CONT);
        assert_eq!(holders(number), "run.log");
        assert_eq!(repo.run(&["uses", &word(number), "--json"]).json()["uses"][0]["path"], "run.log");
    }
    assert_eq!([repo.find(&word(2)).first(), repo.find(&word(3)).first()], ["run.log"; 2]);

    append(&repo, "run.log", &format!("{}\n", word(4)));
    assert_eq!(holders(4), "run.log");
    repo.stop();
    assert_eq!(holders(4), "run.log");
    repo.write("run.log", format!("{}\n", word(5)));
    assert_eq!(repo.find(&word(5)).first(), "run.log");
    repo.run(&["grep", &word(4)]).exits(1);
}

#[test]
fn a_busy_log_lets_the_daemon_rest_and_a_save_still_wakes_it() {
    let shop = Sandbox::shop();
    shop.write("server.log", LINE);
    for _ in 0..20 {
        append(&shop, "server.log", LINE);
        shop.run(&["index"]).exits(0);
    }
    let before = looks(&shop);
    for _ in 0..20 {
        append(&shop, "server.log", LINE);
        // Longer than the indexer waits after a write.
        std::thread::sleep(Duration::from_millis(120));
    }
    let idle = looks(&shop);
    assert!(idle - before <= 3, "{} looks", idle - before);

    append(&shop, "src/billing/refund.py", "# A remark.\n");
    crate::support::eventually("the daemon has looked", || looks(&shop) > idle);
    append(&shop, "server.log", &word(1));
    assert_eq!(shop.find(&word(1)).first(), "server.log");
}
