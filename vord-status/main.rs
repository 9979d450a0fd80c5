use vord::{clock::Moment, store::Store};

fn main() {
    let all = std::env::args().any(|word| word == "--all");
    let sessions = Store::locate().unwrap().listed(all, Moment::now()).reported("vord-status");
    let sessions: Vec<_> = sessions.iter().map(|session| session.to_json()).collect();
    println!("{}", serde_json::json!({"version": 1, "sessions": sessions}));
}
