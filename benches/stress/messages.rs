//! Sessions write to each other while they are killed and resumed. Their transcripts must then hold
//! each accepted message once, and those of one sender in order.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde_json::Value;
use vord::store::inbox::Inbox;

use crate::Run;
use crate::lab::{Pty, wait};
use crate::talker::{NUMBER_VARIABLE, SHARE, TALKERS, transcript};

const LONGEST_LIFE_MILLIS: u64 = 8000;

impl Run {
    pub fn messages(&self) {
        let began = Instant::now();
        let kills_before = self.kills.load(SeqCst);
        fs::create_dir_all(self.lab.path(&transcript(0)).parent().unwrap()).unwrap();
        std::thread::scope(|scope| {
            let talkers: Vec<_> = (0..TALKERS)
                .map(|number| scope.spawn(move || self.keep_talking(number)))
                .collect();
            let ptys: Vec<Pty> = talkers.into_iter().map(|it| it.join().unwrap()).collect();
            self.check(wait(|| self.all_is_delivered()), || {
                "messages still wait".to_owned()
            });
            fs::write(self.lab.path("over"), "").unwrap();
            for mut pty in ptys {
                pty.read_to("\0 the end");
            }
        });
        let accepted: HashSet<String> = (0..TALKERS)
            .flat_map(|number| self.noted(&format!("accepted-{number}")))
            .collect();
        let arrived = self.check_transcripts(&accepted);
        for text in accepted.difference(&arrived) {
            self.check(false, || format!("message {text} was lost"));
        }
        println!(
            "{TALKERS} sessions, {} messages accepted, {} kills, {:.0} s",
            accepted.len(),
            self.kills.load(SeqCst) - kills_before,
            began.elapsed().as_secs_f64()
        );
    }

    /// Kills and resumes a talker until it has sent its share, and returns it running.
    fn keep_talking(&self, number: usize) -> Pty {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let name = format!("talker-{number}");
        let mut words = vec!["vord-wrap", "--name", &name, "claude"];
        loop {
            let mut command = self.lab.command(&words);
            command.env(NUMBER_VARIABLE, number.to_string());
            let mut pty = {
                let _opening = self.opening.lock().unwrap();
                Pty::open(command)
            };
            assert!(pty.read_to("talking"), "{words:?} failed");
            if self.noted(&format!("accepted-{number}")).len() >= SHARE {
                return pty;
            }
            std::thread::sleep(Duration::from_millis(random.u64(..LONGEST_LIFE_MILLIS)));
            self.kill(&pty, &mut random);
            pty.read_to("\0 the end");
            pty.child.wait().unwrap();
            words = vec!["vord-history", "resume", &name];
        }
    }

    fn all_is_delivered(&self) -> bool {
        std::thread::sleep(Duration::from_millis(200));
        let store = &self.lab.store;
        let sessions = store.live(vord::clock::Moment::now()).sessions;
        let mut inboxes = sessions.iter().map(|it| Inbox::read(store, &it.record.id));
        inboxes.all(|inbox| inbox.unwrap().waiting().count() == 0)
    }

    /// Returns all that arrived. A message whose sender was killed in mid-send may have, too.
    fn check_transcripts(&self, accepted: &HashSet<String>) -> HashSet<String> {
        let mut arrived: HashSet<String> = HashSet::new();
        let mut latest: HashMap<String, usize> = HashMap::new();
        for line in (0..TALKERS).flat_map(|number| self.noted(&transcript(number))) {
            let record: Value = serde_json::from_str(&line).unwrap();
            let context = record["attachment"]["content"][0].as_str();
            let lines = context.unwrap_or_default().lines();
            for text in lines.filter_map(|line| line.strip_prefix("| ")) {
                let is_new = arrived.insert(text.to_owned());
                self.check(is_new, || format!("message {text} came twice"));
                if accepted.contains(text) {
                    let (pair, serial) = text.rsplit_once(' ').unwrap();
                    let serial: usize = serial.parse().unwrap();
                    let before = latest.insert(pair.to_owned(), serial);
                    self.check(before < Some(serial), || {
                        format!("message {text} came late")
                    });
                }
            }
        }
        arrived
    }
}
